# A table of any kind, opened once, with the columns that a verb works out.

#' @param data The user's table.
#' @param frame A plain data frame of its columns; without rows for a database.
#' @param db A list from [open_database()], or `NULL`.
#' @param original Its `frame`, before any column was worked out.
#' @param recipe A list from [work_out_roles()]: how they were.
#' @param excluded An expression: the rows that are no part of the sample.
#' @param notes,cautions Character vectors for a fit to keep.
#' @noRd
new_table <- function(
  data,
  frame,
  db,
  original = frame,
  recipe = NULL,
  excluded = NULL,
  notes = NULL,
  cautions = NULL
) {
  mget(names(formals()))
}

#' @param arg A string, the argument's name.
#' @param lazy A flag: may it be a database table?
#' @return A list from [new_table()].
#' @noRd
open_table <- function(data, arg, lazy = TRUE) {
  frame <- check_data(data, lazy, arg)
  new_table(data, frame, if (is_lazy(data)) open_database(data, frame))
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
    whole <- length(value) == nrow(table$frame) && is.null(attributes(value))
    if (whole) value else rep(value, length.out = nrow(table$frame))
  })
  frame <- replace(table$frame, names(exprs), values)
  db <- table$db
  if (!is.null(db)) {
    # With no rows, R takes any choice between numbers or texts for a logical.
    kinds <- vapply(exprs, value_kind, "", db)
    lost <- kinds %in%
      c("numeric", "character") &
      vapply(values, is.logical, NA)
    frame[names(exprs)[lost]] <- lapply(kinds[lost], vector)
    own <- vapply(setdiff(names(db$frame), names(exprs)), sql_name, "", db)
    added <- vapply(exprs, to_sql, "", db)
    names(added) <- vapply(names(added), sql_name, "", db)
    frame <- frame[c(names(own), names(exprs))]
    from <- sql_select(c(sql_keep(unname(own)), added), db$from)
    db <- new_db(db$con, db$dialect, frame, from, db$bytewise, blind = db$blind)
  }
  new_table(table$data, frame, db, table$original)
}

#' @param expr A condition on the columns.
#' @return The table, with only the rows that meet it.
#' @noRd
filter_table <- function(table, expr) {
  kept <- eval(expr, table$frame) %in% TRUE
  frame <- vctrs::vec_slice(table$frame, kept)
  db <- if (!is.null(table$db)) sql_filter(table$db, to_sql(expr, table$db))
  new_table(table$data, frame, db, table$original)
}

#' @param counts The name of a column of counts, or `NULL`.
#' @return A source of all of a table's rows, as yet unchecked.
#' @noRd
table_source <- function(table, counts = NULL) {
  in_memory <- is.null(table$db) && !is.null(counts)
  new_source(
    if (is.null(table$db)) table$frame,
    if (in_memory) read_numbers(new_source(table$frame), counts),
    columns = list(counts = counts),
    given = table$frame,
    db = table$db
  )
}

#' @param names A character vector of columns.
#' @return A flag: does the table have each of them, with a value in some row?
#' @noRd
has_values <- function(table, names) {
  has_value <- function(name) {
    if (is.null(table$db)) {
      return(!all(is.na(table$frame[[name]])))
    }
    known <- sql_filter(
      table$db,
      fill("? IS NOT NULL", sql_name(name, table$db))
    )
    nrow(sql_fetch(sql_select(c(one = "1"), known$from), known, 0)) > 0
  }
  all(names %in% names(table$frame)) && all(vapply(names, has_value, NA))
}
