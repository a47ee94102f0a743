skip_on_cran()
# Without a zone, lubridate asks the system for one as it loads.
withr::local_envvar(TZ = "UTC")
for (package in c(
  "callr",
  "dplyr",
  "data.table",
  "lubridate",
  "stringr",
  "bit64"
)) {
  skip_if_not_installed(package)
}

# A row gets one region alone, in any batch, in another process, zone and
# locale, and in SQLite; or the term is refused.

varied_rows <- function(n = 12) {
  start <- as.POSIXct("2024-03-09", tz = "America/New_York") +
    3600 * sample(0:3, n, TRUE) * 8
  rows <- data.frame(
    number = sample(c(-1.5, 0, 0.25, 3, 1e5, NA), n, TRUE),
    whole = sample(c(1L, 7L, 60000L, NA), n, TRUE),
    flag = sample(c(TRUE, FALSE, NA), n, TRUE),
    text = sample(c("a", "B", " b", "\u00e9", "10", NA), n, TRUE),
    digits = sample(c("9", "10", "100"), n, TRUE),
    iso = sample(c("2024-01-31", "2024/07/01", NA), n, TRUE),
    kind = factor(sample(c("x", "y", "z"), n, TRUE), c("z", "y", "x")),
    grade = ordered(sample(c("lo", "hi"), n, TRUE), c("lo", "hi")),
    day = as.Date("2023-12-30") + sample(0:200, n),
    start = start,
    end = start + sample(c(30, 7200, 4e5), n, TRUE),
    local = .POSIXct(as.double(start) + 1800),
    span = as.difftime(sample(c(1, 30, 3000), n, TRUE), units = "mins")
  )
  rows$long <- bit64::as.integer64("9007199254740992") *
    sample(0:1, n, TRUE) +
    1L
  cbind(rows, id = seq_len(n), y = 1L, guess = 1L)
}

# Each X and Y is filled with a column or a constant, at random.
templates <- function() {
  unary <- c(
    "",
    "!",
    "I",
    "is.na",
    "is.nan",
    "is.finite",
    "abs",
    "sign",
    "sqrt",
    "exp",
    "expm1",
    "log",
    "log2",
    "log10",
    "log1p",
    "sin",
    "cos",
    "tan",
    "tanh",
    "atan",
    "floor",
    "ceiling",
    "round",
    "signif",
    "trunc",
    "factor",
    "as.factor",
    "as.character",
    "as.numeric",
    "as.double",
    "as.integer",
    "as.logical",
    "as.Date",
    "as.POSIXct",
    "format",
    "strftime",
    "months",
    "quarters",
    "weekdays",
    "nchar",
    "nzchar",
    "tolower",
    "toupper",
    "trimws",
    "stringr::str_length",
    paste0("stats::", rowwise_functions$stats),
    paste0("lubridate::", rowwise_functions$lubridate),
    paste0("data.table::", c("year", "quarter", "month", "wday"))
  )
  binary <- c(
    "&",
    "|",
    "==",
    "!=",
    "<",
    "<=",
    ">",
    ">=",
    "+",
    "-",
    "*",
    "/",
    "^",
    "%%",
    "%/%",
    "%in%"
  )
  c(
    paste0(unary, "(X)"),
    paste("X", binary, "Y"),
    paste0(
      c(
        "xor",
        "atan2",
        "pmin",
        "pmax",
        "paste",
        "paste0",
        "interaction",
        "difftime",
        "dplyr::near",
        "dplyr::coalesce"
      ),
      "(X, Y)"
    ),
    paste0(
      c("ifelse", "dplyr::if_else", "data.table::fifelse"),
      c("(flag, X, Y)", "(TRUE, X, X)", "(flag, X, X)")
    ),
    paste0(c("dplyr", "data.table"), "::between(X, Y, Y)"),
    paste0(
      c(
        "startsWith",
        "endsWith",
        paste0("stringr::str_", c("detect", "starts", "ends"))
      ),
      "(X, '1')"
    ),
    paste0(c("substr", "substring", "stringr::str_sub"), "(X, 2, 13)"),
    "ifelse(TRUE, X, Y)",
    "grepl('0', X)",
    "sub('0', '', X)",
    "gsub('0', '', X)",
    "cut(X, c(0, 2, 1e4))",
    "findInterval(X, c(0, 2))",
    "dplyr::case_when(X > Y ~ 'a', TRUE ~ 'b')",
    "format(X, '%a %H')",
    "as.Date(X, '%Y-%m-%d')",
    "as.POSIXct(X, format = '%Y-%m-%d')",
    "X - Y < 5"
  )
}

fill <- function(template, columns) {
  x <- sample(columns, 1)
  akin <- c(
    start = "end",
    end = "start",
    local = "start",
    day = "iso",
    iso = "day"
  )
  y <- sample(
    c(
      x,
      akin[intersect(x, names(akin))],
      sample(columns, 1),
      "3",
      "'10'",
      "'2024-03-10'"
    ),
    1
  )
  gsub("\\bY\\b(?!-)", y, gsub("\\bX\\b", x, template), perl = TRUE)
}

quietly <- function(code) {
  tryCatch(
    suppressMessages(suppressWarnings(code)),
    vouch_error = function(cause) NULL
  )
}

# Hundreds of terms are refused, and wording each message once is enough.
local_brief_refusals <- function(env = parent.frame()) {
  worded <- character()
  in_full <- refuse
  local_internal("refuse", env = env, function(.kind, .message, ...) {
    if (.message[[1]] %in% worded) {
      stop(errorCondition("refused", class = "vouch_error"))
    }
    worded <<- c(worded, .message[[1]])
    in_full(.kind, .message, ...)
  })
}

# A fit's columns as another source might hold them.
disguise <- function(rows) {
  units(rows$span) <- "days"
  attr(rows$start, "tzone") <- "Asia/Tokyo"
  rows$kind <- as.character(rows$kind)
  rows$text <- factor(rows$text)
  rows
}

test_that("a frozen term gives a row one region anywhere", {
  skip_if_quick()
  withr::local_seed(1)
  withr::local_timezone("Europe/Berlin")
  local_brief_refusals()
  rows <- varied_rows()
  used <- unlist(lapply(templates(), function(code) all.names(str2lang(code))))
  expect_equal(setdiff(unlist(rowwise_functions), used), character())
  columns <- names(rows)[1:14]
  codes <- c(columns, unique(vapply(rep(templates(), 3), fill, "", columns)))
  layers <- lapply(rlang::set_names(codes), function(code) {
    quietly(
      locate(
        freeze_regions(regions_by(v = !!str2lang(code)), rows, rows, "y")[[1]],
        new_source(rows)
      )$layer
    )
  })
  layers <- Filter(Negate(is.null), layers)
  expect_gt(length(layers), 150)
  place <- function(layer, rows) quietly(locate(layer, new_source(rows))$codes)
  expected <- lapply(layers, place, rows)

  for (at in list(1, 7, c(12, 3), 6:2)) {
    expect_equal(
      lapply(layers, place, disguise(rows)[at, ]),
      lapply(expected, `[`, at)
    )
  }
  elsewhere <- callr::r(
    function(layers, rows) {
      options(
        scipen = 9,
        OutDec = ",",
        digits.secs = 3,
        lubridate.week.start = 1
      )
      lapply(layers, function(layer) {
        suppressWarnings(vouch:::locate(layer, vouch:::new_source(rows))$codes)
      })
    },
    list(layers, rows),
    env = c(TZ = "Pacific/Auckland", LC_ALL = "C")
  )
  expect_equal(elsewhere, expected)

  con <- withr::local_db_connection(DBI::dbConnect(
    RSQLite::SQLite(),
    extended_types = TRUE
  ))
  table <- upload(con, rows[names(rows) != "span"])
  db <- open_database(table, check_data(table, lazy = TRUE))
  in_sql <- lapply(layers, function(layer) {
    quietly({
      query <- region_query(list(layer), seq_along(layer$names), db)
      match(sql_fetch(paste(query, "ORDER BY id"), db)$.region, layer$names)
    })
  })
  in_sql <- Filter(Negate(is.null), in_sql)
  expect_gt(length(in_sql), 30)
  expect_equal(in_sql, expected[names(in_sql)])
})
