# Small queries that check a table before it is counted.

#' Check the columns and values that every row needs, beside its labels
#'
#' @param complete A character vector of columns, named by their roles.
#' @param values A named list of terms.
#' @return A list: `db`, without the rows that lack one; `n_dropped`; and the
#'   `ranges` of the weights and of the values.
#' @noRd
sql_screen <- function(db, columns, complete, values, na_rm) {
  sql <- c(
    vapply(complete, sql_id, "", db),
    vapply(values, value_sql, "", db)
  )
  if (length(sql) == 0) {
    return(list(db = db, n_dropped = 0))
  }
  text <- c(
    vapply(db$frame[complete], type_of, "") == "text",
    logical(length(values))
  )
  gaps <- paste(sql, "IS NULL")
  gaps[text] <- paste0(
    gaps[text],
    " OR ",
    sql_without_space(sql[text], db),
    " = ''"
  )
  if (!is.null(columns$weights)) {
    check_number_column(columns$weights, db)
  }
  ranged <- sql[names(sql) %in% c("weights", names(values))]
  named <- unique(c(
    complete[names(complete) != "cluster"],
    term_columns(values)
  ))
  w <- weight_sql(columns$counts, db)
  totals <- c(
    paste0("SUM(", sql_case(paste(gaps, collapse = " OR "), w), ")"),
    sprintf("%s(%s)", c("MIN", "MAX"), rep(ranged, each = 2))
  )
  stray <- stray_text_sql(vapply(named, sql_name, "", db), named, db)
  found <- sql_totals(
    c(totals, if (stray != "NULL") paste0("MAX(", stray, ")")),
    db
  )
  if (stray != "NULL" && !is.na(found[[length(found)]])) {
    refuse_stray_text(found[[length(found)]])
  }
  numbers <- vapply(found[seq_along(totals)], as.double, 0, USE.NAMES = FALSE)
  dropped <- max(numbers[[1]], 0, na.rm = TRUE)
  causes <- if (dropped > 0) {
    seen <- sql_totals(paste0("MAX(", vapply(gaps, sql_flag, ""), ")"), db)
    shown <- c(complete, vapply(values, function(x) code_text(x$expr), ""))
    shown[seen == 1]
  }
  if (dropped > 0 && !na_rm) {
    refuse_missing(dropped, causes, "in the database table")
  }
  ranges <- split(numbers[-1], factor(rep(names(ranged), each = 2)))
  list(
    db = if (dropped > 0) sql_filter(db, paste0("NOT (", gaps, ")")) else db,
    n_dropped = dropped,
    dropped_for = causes,
    ranges = lapply(ranges, function(x) x[!is.na(x)])
  )
}

# A whole number is not cast, since a double would merge long ids.
sql_id <- function(name, db) {
  sql <- sql_column(name, db)
  raw <- sql_name(name, db)
  cast <- sql != raw && is.numeric(get_column(db$frame, name))
  if (cast) sql_case(paste(sql, "IS NOT NULL"), raw) else sql
}

value_sql <- function(term, db) {
  sql <- term_sql(term, db)
  if (value_kind(term$expr, db) == "logical") {
    sql <- sql_case(paste(c("", "NOT"), sql), 1:0)
  }
  sql_double(sql, db)
}

#' @param totals A character vector of aggregates.
#' @return A data frame of one row.
#' @noRd
sql_totals <- function(totals, db, from = db$from) {
  names(totals) <- paste0("v", seq_along(totals))
  sql_fetch(sql_select(totals, from), db)
}

sql_count_values <- function(name, db) {
  totals <- paste0("COUNT(", c("", "DISTINCT "), sql_name(name, db), ")")
  as.double(sql_totals(sql_double(totals, db), db))
}

sql_distinct <- function(name, db) {
  rows <- sql_select(c(v = sql_id(name, db)), db$from)
  as_plain(sql_fetch_groups(sql_group(c(v = "v"), rows, "v"), db)[[1]], name)
}
