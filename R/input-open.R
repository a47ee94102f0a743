# A table of any kind, opened once, with the columns that a verb works out.

#' @param data The user's table.
#' @param frame A plain data frame of its columns; without rows for a database.
#' @param db A list from [open_database()], or `NULL`.
#' @param design Its survey design, or `NULL`.
#' @param original Its `frame`, before any column was worked out.
#' @noRd
new_table <- function(data, frame, db, design, original = frame) {
  mget(rlang::fn_fmls_names())
}

#' @param takes The other kinds of table that it may be: "lazy" and "survey".
#' @param arg A string, the argument's name.
#' @return A list from [new_table()].
#' @noRd
open_table <- function(data, takes, arg) {
  design <- if (!missing(data) && "survey" %in% takes && is_survey(data)) data
  if (!is.null(design)) {
    check_design(design)
    data <- design$variables
  }
  frame <- check_data(data, "lazy" %in% takes, arg)
  new_table(data, frame, if (is_lazy(data)) open_database(data, frame), design)
}

#' Add columns to a table, in memory or in its query
#'
#' @param table A list from [new_table()].
#' @param exprs A named list of expressions that R and SQL both know. In memory,
#'   one may be a vector with a value for each row.
#' @noRd
with_table_columns <- function(table, exprs) {
  values <- lapply(exprs, function(expr) {
    value <- eval(expr, table$frame, role_functions)
    if (length(value) == 1) rep(value, nrow(table$frame)) else value
  })
  frame <- replace(table$frame, names(exprs), values)
  db <- table$db
  if (!is.null(db)) {
    own <- vapply(setdiff(names(db$frame), names(exprs)), sql_name, "", db)
    added <- vapply(exprs, to_sql, "", db)
    names(added) <- vapply(names(added), sql_name, "", db)
    frame <- frame[c(names(own), names(exprs))]
    from <- sql_select(c(sql_keep(unname(own)), added), db$from)
    db <- new_db(db$con, db$dialect, frame, from, db$bytewise)
  }
  new_table(table$data, frame, db, table$design, table$original)
}
