#' Write a fit as a SQL query
#'
#' Gives a `SELECT` that adds the columns of `predict()` to a table, for a
#' system that has no R. It needs no connection. It takes fits of thresholds,
#' regions, metrics, rules, cutoffs, bins and intervals, and monitors.
#'
#' @details The query cannot stop at a bad row, so a probability outside 0 to 1,
#'   or an unknown label, has the `.status` `missing`. So has a prediction of
#'   survival for another `.eval_time` than the horizon. Factors come as text. A
#'   grouping variable that is worked out, such as a band, is a further column
#'   unless you give `keep`.
#'
#' With no table to look at, it takes each column to have the type that it had
#' in fitting, and compares text by that column's own collation. In PostgreSQL,
#' cast a `REAL` score to `DOUBLE PRECISION` before you certify it. `augment()`
#' on a dbplyr table does look, and allows for both. A group that is a fraction
#' must match in every digit, or its row is `outside`; R allows for the last.
#'
#' A table that was scored before has columns named as the answers are, such as
#' `.status`. They are never read as the answers, and the query gives each name
#' once. With `keep` they are replaced. Without it, SQLite and DuckDB keep them
#' under other names, and PostgreSQL and Spark stop at the ambiguous name. If
#' `augment()` set the model's own column aside, as `.pred_model`, name that in
#' `keep`, and it is read.
#' @param fit A fit.
#' @param dialect A string: `"postgres"`, `"duckdb"`, `"sqlite"` or `"spark"`.
#' @param table A string: the table's name. Give two for a schema and a table,
#'   or wrap SQL of your own in [I()]. A name that is quoted stays as it is.
#' @param ... Passed to `predict()`, such as `type` for bins.
#' @param keep A character vector of the table's columns to keep. By default all
#'   are; but if the fit reads a column that is named as an answer is, only
#'   those that it reads.
#' @return A string. `cat()` shows it as it reads.
#' @examplesIf rlang::is_installed("dbplyr")
#' set.seed(1)
#' claims <- data.frame(risk = rbeta(5000, 0.5, 4))
#' claims$fraud <- runif(5000) < claims$risk
#' fit <- certify_threshold(claims, fraud, risk,
#'   require = requirements(sensitivity >= 0.9)
#' )
#' cat(as_sql(fit, "postgres", "claims"))
#' @export
as_sql <- function(fit, dialect, table = "data", ..., keep = NULL) {
  local_call()
  rlang::check_installed(c("DBI", "dbplyr"), "to write SQL.")
  fit <- read_fits(list(if (!missing(fit)) fit))[[1]]
  if (missing(dialect) || length(dialect) != 1) {
    dialect <- character()
  }
  dialect <- dialects()[[check_choice(dialect, names(dialects()))]]
  if (length(check_text(table, "table")) == 0) {
    refuse_argument("table", "a table's name", table)
  }
  check_text(keep, "keep")
  con <- DBI::ANSI()
  from <- paste("SELECT * FROM", table_sql(table, dialect, con))
  db <- new_db(con, dialect, fitted_types(fit, keep), from, "?", blind = TRUE)
  answer_query(fit, db, unique(keep), ...)
}

#' @param table A character vector: the parts of a table's name, or SQL.
#' @return A string of SQL. A name that is in quotes already has them once.
#' @noRd
table_sql <- function(table, dialect, con) {
  if (inherits(table, c("AsIs", "sql", "SQL", "ident_q"))) {
    return(as.character(table))
  }
  bare <- sub("^([\"`])([^\"`]+)\\1$", "\\2", table)
  paste(dialect$quote_name(bare, con), collapse = ".")
}

#' @param keep A character vector: the names of other columns, or `NULL`.
#' @return A data frame, without rows, of those and the columns that a fit
#'   answers from.
#' @noRd
fitted_types <- function(fit, keep) {
  readings <- fit[["recipe"]]$estimates
  numbers <- c(
    unlist(fit$columns[c("estimate", "confidence", "lower", "upper")]),
    unlist(lapply(readings, function(x) c(x[["column"]], x$chances$columns))),
    if (
      isTRUE(readings$estimate$timed) ||
        (length(readings) > 0 && ".eval_time" %in% keep)
    ) {
      ".eval_time"
    }
  )
  numbers <- setdiff(numbers, vapply(readings, `[[`, "", "name"))
  types <- c(
    unlist(unname(lapply(layer_terms(fit[["layers"]]), `[[`, "types")), FALSE),
    lapply(rlang::set_names(as.character(numbers)), function(name) double())
  )
  # What augment() set aside has the type of the column that it came from.
  aside <- fit[["aside"]] %||% aside_names(fit)
  others <- lapply(rlang::set_names(as.character(keep)), function(name) {
    types[[names(aside)[match(name, aside)] %|% name]] %||% logical()
  })
  types <- c(types, others)
  vctrs::new_data_frame(types[!duplicated(names(types))])
}
