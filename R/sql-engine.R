#' What a query needs to know of a database table
#'
#' @param data A lazy table.
#' @param frame Its columns without rows, from [check_data()].
#' @return A list: `con`, its `dialect`, `frame`, the query that the table comes
#'   `from`, and the template that makes its text `bytewise`.
#' @noRd
sql_source <- function(data, frame) {
  con <- dbplyr::remote_con(data)
  dialect <- dialect_of(con)
  from <- unordered_query(dplyr::ungroup(data))
  list(
    con = con,
    dialect = dialect,
    frame = frame,
    from = from,
    bytewise = dialect$bytewise(con, from)
  )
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
  frame <- asking_database(dplyr::collect(utils::head(data, peek)))[0, ]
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

asking_database <- function(code) {
  tryCatch(code, error = function(cause) {
    refuse("database", "The database could not run the query.", .parent = cause)
  })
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
  found <- asking_database(DBI::dbGetQuery(db$con, query))
  if (!is.data.frame(found)) {
    refuse("database", "The database could not run the query.")
  }
  found
}

most_groups <- 4e6

sql_fetch_groups <- function(query, db) {
  found <- sql_fetch(query, db, most_groups)
  if (nrow(found) > most_groups) {
    refuse_size(nrow(found), most_groups, "groups or more")
  }
  found
}

#' @return `db`, with only the rows that meet some SQL conditions.
#' @noRd
sql_filter <- function(db, conditions) {
  db$from <- paste0(
    "SELECT * FROM (\n",
    db$from,
    "\n) AS q WHERE ",
    paste(conditions, collapse = " AND ")
  )
  db
}
