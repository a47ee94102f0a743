#' What a query needs to know of a database table
#'
#' @param frame A data frame of its columns, without rows.
#' @param from The query that it comes from.
#' @param bytewise The template that makes its text compare byte by byte.
#' @param computed A named character vector: the SQL of the columns of numbers
#'   that the table does not store.
#' @param complete The names of the columns that no row lacks.
#' @param finite A flag: are all its values known to be finite numbers?
#' @param blind A flag: is there no table to see the columns' types in?
#' @noRd
new_db <- function(
  con,
  dialect,
  frame,
  from,
  bytewise,
  computed = character(),
  complete = NULL,
  finite = FALSE,
  blind = FALSE
) {
  mget(names(formals()))
}

#' @param data A lazy table.
#' @param frame Its columns without rows, from [check_data()].
#' @noRd
open_database <- function(data, frame) {
  con <- dbplyr::remote_con(data)
  dialect <- dialect_of(con)
  if (is.null(dialect$classes)) {
    caution(
      "untested_engine",
      c(
        "vouch is not tested on {.cls {engine}}, whose rules for text and
         numbers may differ from R's.",
        i = "Compare the result on some rows with that after
             {.fn dplyr::collect}."
      ),
      engine = class(con)[[1]]
    )
  }
  query <- unordered_query(dplyr::ungroup(data))
  from <- dialect$as_read(con, query, names(frame))
  new_db(con, dialect, frame, from, dialect$bytewise(con, from))
}

#' @param sql A named character vector: the SQL of some numbers.
#' @return The table, with those as further columns.
#' @noRd
with_sql_columns <- function(db, sql) {
  frame <- vctrs::new_data_frame(c(db$frame, lapply(sql, function(x) double())))
  new_db(
    db$con,
    db$dialect,
    frame,
    db$from,
    db$bytewise,
    c(db$computed, sql),
    blind = db$blind
  )
}

#' @return A table of just those numbers, which are finite.
#' @noRd
table_of_numbers <- function(db, sql, from = db$from) {
  frame <- vctrs::new_data_frame(lapply(sql, function(x) double()))
  new_db(db$con, db$dialect, frame, from, db$bytewise, sql, finite = TRUE)
}

# dbplyr leaves a needless ORDER BY out of a subquery, and warns that it has.
unordered_query <- function(data) {
  rows <- dplyr::filter(data, dbplyr::sql("1 = 1"))
  as.character(suppressWarnings(dbplyr::sql_render(rows, subquery = TRUE)))
}

#' @return The table's columns, without rows.
#' @noRd
lazy_frame <- function(data) {
  data <- dplyr::ungroup(data)
  con <- dbplyr::remote_con(data)
  dialect <- dialect_of(con)
  peek <- dialect$peek(con)
  first <- asking_database(dplyr::collect(utils::head(data, peek)), dialect)
  frame <- first[0, ]
  if (!dialect$loose) {
    return(frame)
  }
  # SQLite knows the type of a computed column only from a value.
  for (name in names(Filter(is.logical, frame))) {
    known <- dplyr::filter(
      dplyr::select(data, dplyr::all_of(name)),
      !is.na(!!as.symbol(name))
    )
    frame[[name]] <- dplyr::collect(utils::head(known, 1))[[1]][0]
  }
  frame
}

asking_database <- function(code, dialect) {
  found <- tryCatch(code, error = identity)
  # One driver returns no table in place of an error.
  if (!inherits(found, c("data.frame", "tbl"))) {
    refuse(
      "database",
      c("The database could not run the query.", i = dialect$pitfall),
      .parent = if (inherits(found, "error")) found
    )
  }
  found
}

check_number_column <- function(column, db) {
  if (!is.numeric(get_column(db$frame, column))) {
    refuse(
      "scores",
      c(
        "{.field {column}} must be a column of numbers.",
        i = "Cast it with {.fn dplyr::mutate}."
      ),
      column = column
    )
  }
}

#' @param most The most rows to fetch; one more says that there were more.
#' @return A data frame.
#' @noRd
sql_fetch <- function(query, db, most = NULL) {
  if (!is.null(most)) {
    query <- sprintf("%s LIMIT %.0f", query, most + 1)
  }
  asking_database(DBI::dbGetQuery(db$con, query), db$dialect)
}

most_groups <- 4e6

sql_fetch_groups <- function(query, db) {
  found <- sql_fetch(query, db, most_groups)
  if (nrow(found) > most_groups) {
    refuse_size(nrow(found), most_groups, "groups or more")
  }
  found
}

#' @inheritParams new_db
#' @return The table, with only the rows that meet some SQL conditions.
#' @noRd
sql_filter <- function(db, conditions, complete = db$complete) {
  where <- paste(c(conditions, "1 = 1"), collapse = " AND ")
  from <- sprintf("SELECT * FROM (\n%s\n) AS q WHERE %s", db$from, where)
  new_db(db$con, db$dialect, db$frame, from, db$bytewise, db$computed, complete)
}

#' @param totals A character vector of aggregates.
#' @return A double vector of their values.
#' @noRd
sql_totals <- function(totals, db, from = db$from) {
  query <- sql_select(numbered(sql_double(totals, db), "v"), from)
  vapply(sql_fetch(query, db), as.double, 0, USE.NAMES = FALSE)
}
