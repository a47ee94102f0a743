# The engine under test: SQLite, unless an option gives another's connection.
local_database <- function(env = parent.frame()) {
  testthat::skip_if_not_installed("dbplyr")
  testthat::skip_if_not_installed("RSQLite")
  getOption("vouch.test_connection") %||%
    withr::local_db_connection(
      DBI::dbConnect(RSQLite::SQLite()),
      .local_envir = env
    )
}

upload <- function(con, rows) {
  name <- basename(tempfile("t"))
  if (inherits(con, "spark_connection")) {
    # sparklyr would respell the names.
    safe <- paste0("c", seq_along(rows))
    table <- dplyr::copy_to(con, stats::setNames(rows, safe), name)
    return(dplyr::select(table, !!!stats::setNames(safe, names(rows))))
  }
  types <- NULL
  if (inherits(con, "PostgreSQLConnection")) {
    # This driver would write only 15 digits.
    types <- lapply(rows, DBI::dbDataType, dbObj = con)
    exact <- function(x) ifelse(is.na(x) & !is.nan(x), NA, sprintf("%.17g", x))
    rows[] <- lapply(rows, function(x) if (is.numeric(x)) exact(x + 0) else x)
  }
  DBI::dbWriteTable(con, name, rows, row.names = FALSE, field.types = types)
  dplyr::tbl(con, name)
}

local_table <- function(rows, env = parent.frame()) {
  upload(local_database(env), rows)
}

warehouse_rows <- function(n = 1500) {
  rows <- make_people(n)[c("age", "site", "risk")] # nolint
  withr::local_seed(1)
  names <- c(awkward_names, "back\\slash", "Zebra", "", NA) # nolint
  rows$`the name` <- sample(names, n, replace = TRUE)
  rows$died <- ifelse(runif(n) < rows$risk, "s\u00ed", "not ok")
  rows$guess <- ifelse(rows$risk > 0.5, "s\u00ed", "not ok")
  rows$tied <- round(rows$risk, 1)
  rows$visits <- sample(0:3, n, replace = TRUE)
  rows$id <- seq_len(n)
  rows$age[1:20] <- NA
  rows$risk[21:25] <- c(NA, NaN, 0, 1, 0.1 + 0.2)
  rows$died[26:28] <- c(NA, "", " ")
  rows
}

same_fit <- function(verb, rows, table, ...) {
  settings <- rlang::enquos(...)
  both <- lapply(list(rows, table), function(data) {
    withr::local_seed(1)
    rlang::eval_tidy(rlang::quo(verb(
      data,
      "died",
      !!!settings,
      event = "s\u00ed",
      na_rm = TRUE
    )))
  })
  testthat::expect_equal(tidy(both[[2]]), tidy(both[[1]]), tolerance = 1e-8)
  testthat::expect_equal(glance(both[[2]]), glance(both[[1]]))
  both[[1]]
}

same_predictions <- function(fit, rows, table, ...) {
  lazy <- augment(fit, table, ...)
  testthat::expect_s3_class(lazy, "tbl_lazy")
  found <- as.data.frame(dplyr::collect(lazy))
  expected <- lapply(predict(fit, rows, ...), function(x) {
    if (is.factor(x)) as.character(x) else x
  })
  testthat::expect_equal(names(found), c(names(rows), names(expected)))
  query <- as_sql(
    fit,
    engine_of(dbplyr::remote_con(table)),
    I(paste0("(", dbplyr::sql_render(table), ") AS t")),
    ...
  )
  written <- DBI::dbGetQuery(dbplyr::remote_con(table), query)
  for (found in list(found, written)) {
    testthat::expect_equal(
      Map(
        function(x, like) as.vector(x, typeof(like)),
        found[order(found$id), names(expected)],
        expected
      ),
      expected,
      tolerance = 1e-14
    )
  }
}

engine_of <- function(con) {
  names(Filter(function(x) inherits(con, x$classes), dialects()))
}

# Runs a fit's written query on some rows.
run_written <- function(con, fit, rows, ...) {
  table <- paste0("(", dbplyr::sql_render(upload(con, rows)), ") AS given")
  query <- as_sql(fit, engine_of(con), I(table), ...)
  # One driver warns in place of an error.
  withCallingHandlers(DBI::dbGetQuery(con, query), warning = function(w) {
    stop(conditionMessage(w))
  })
}
