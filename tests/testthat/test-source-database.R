local_table <- function(con, columns, values, env = parent.frame()) {
  name <- basename(tempfile("t"))
  DBI::dbExecute(con, sprintf("CREATE TABLE %s (%s)", name, columns))
  DBI::dbExecute(
    con,
    sprintf(
      "INSERT INTO %s VALUES %s",
      name,
      toString(paste0("(", values, ")"))
    )
  )
  withr::defer(DBI::dbExecute(con, paste("DROP TABLE", name)), env)
  dplyr::tbl(con, name)
}

test_that("a blank id in a column of numbers is missing", {
  con <- local_database()
  skip_if_not(inherits(con, "SQLiteConnection"))
  for (type in c("INTEGER", "REAL")) {
    table <- local_table(
      con,
      paste("id", type, ", y INTEGER, k INTEGER"),
      c(paste0(1:1200, ", 1, 1"), rep("'', 1, 0", 20))
    )
    expect_refusal(certify_regions(table, y, k, cluster = id), "missing", "20")
    fit <- certify_regions(table, y, k, cluster = id, na_rm = TRUE)
    expect_equal(tidy(fit)$units, 1200)
  }
})

test_that("padded ids warn, and merged ones are refused", {
  con <- local_database()
  rows <- data.frame(id = c("a", "a ", "b"), big = 2^60, y = 1L, k = 1L)
  table <- upload(con, rows)
  fit <- suppressWarnings(certify_regions(table, y, k, cluster = id))
  expect_match(fit$cautions, "differ only in case or spaces")
  expect_refusal(certify_regions(table, y, k, cluster = big), "column", "text")
})

test_that("an engine's own types give what they do after collect()", {
  con <- local_database()
  skip_if(inherits(con, "spark_connection"))
  id <- sprintf("'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a%02d'", 1:12 %/% 2)
  # RPostgreSQL warns that it does not know a UUID.
  table <- suppressWarnings(local_table(
    con,
    paste(
      if (inherits(con, "SQLiteConnection")) "id TEXT," else "id UUID,",
      "code CHAR(4), y INTEGER, p REAL"
    ),
    paste(id, c("'ab'", "'abcd'"), 0:1, c(0.1, 0.3, 0.05), sep = ", ")
  ))
  both <- suppressWarnings(lapply(
    list(table, dplyr::collect(table)),
    function(data) {
      tidy(certify_regions(
        data,
        y,
        p,
        regions_by(code),
        threshold = 0.1,
        cluster = id
      ))
    }
  ))
  expect_equal(both[[1]], both[[2]])
})

test_that("NaN is in no region, and a monitor reads every row of an instant", {
  con <- local_database()
  skip_if(inherits(con, c("SQLiteConnection", "spark_connection")))
  at <- "TIMESTAMP '2024-01-31 10:11:12.123457'"
  table <- local_table(
    con,
    "y INTEGER, k INTEGER, age DOUBLE PRECISION, loaded TIMESTAMP, f REAL",
    paste("1, 0", rep(c("'NaN'", "30"), c(50, 450)), at, "0.1", sep = ", ")
  )
  expect_equal(tidy(certify_regions(table, y, k, regions(age > 50)))$n, 0)
  good <- certify_regions(data.frame(y = 1L, k = rep(1L, 500)), y, k)
  for (time in c("loaded", "f")) {
    found <- tidy(monitor_regions(good, table, time))
    expect_equal(found$n, 500)
    expect_true(found$alarm)
  }
})

test_that("a tiny score counts, or the message names its type", {
  rows <- data.frame(y = 0:1, p = c(1e-200, 0.5))
  con <- local_database()
  brier <- function() {
    certify_metrics(upload(con, rows), y, p, require = requirements(brier))
  }
  if (inherits(con, dialects()$postgres$classes)) {
    expect_refusal(suppressWarnings(brier()), "database", "DOUBLE PRECISION")
  } else {
    expect_equal(tidy(brier())$estimate, 0.125)
  }
})

test_that("an engine that is not tested gives a warning", {
  con <- local_database()
  skip_if_not(inherits(con, "SQLiteConnection"))
  table <- upload(con, data.frame(y = 0:1, k = 0:1))
  local_internal("dialects", function() list())
  withr::local_options(rlib_warning_verbosity = "default")
  expect_warning(
    open_database(table, data.frame()),
    class = "vouch_warning_untested_engine"
  )
})
