# SQLite has no dates. R writes them there as days since 1970, and date-times as
# seconds, so only the values can say which a column holds.

#' Refuse to compare numbers with a date or a time that is not in their unit
#'
#' @param moment A date or a date-time.
#' @param sql The SQL of the numbers.
#' @param expr The comparison.
#' @noRd
check_stored_moments <- function(moment, sql, expr, db) {
  stored <- if (db$dialect$loose) stored_type(sql, db) else "number"
  if (!stored %in% c(type_of(moment), NA)) {
    refuse_unlike(expr, c(stored, type_of(moment)))
  }
}

#' @return A string as from [type_of()], by the first values; `NA` if none.
#' @noRd
stored_type <- function(sql, db) {
  query <- sql_select(
    c(v = sql),
    sql_filter(db, paste(sql, "IS NOT NULL"))$from
  )
  values <- as.double(sql_fetch(query, db, 1000)[[1]])
  if (length(values) == 0) {
    return(NA)
  }
  # Days end with the year 9999. A spreadsheet's serial numbers, read as days,
  # all come after 2040.
  if (max(abs(values)) > 3e6) {
    "date-time"
  } else {
    if (min(values) > 25569) "number" else "date"
  }
}
