# Pieces of SQL that mean the same in every engine.

sql_name <- function(name, db) {
  db$dialect$quote_name(name, db$con)
}

#' @param x An atomic vector.
#' @return A character vector of SQL, one for each value.
#' @noRd
sql_values <- function(x, db) {
  if (is.factor(x)) {
    x <- as.character(x)
  }
  if (inherits(x, "Date") && db$dialect$loose) {
    x <- as.double(x)
  }
  sql <- rep("NULL", length(x))
  known <- !is.na(x)
  if (any(known)) {
    sql[known] <- if (is.numeric(x)) {
      vapply(x[known], sql_number, "", db)
    } else if (is.character(x)) {
      db$dialect$quote_text(x[known], db$con)
    } else {
      sql_quote(x[known], db$con)
    }
  }
  sql
}

sql_number <- function(x, db) {
  if (is.infinite(x)) {
    return(fill(if (x < 0) "(-?)" else "(?)", db$dialect$infinity))
  }
  if (x == floor(x) && abs(x) < 2^31) {
    return(sprintf("(%.0f)", x + 0))
  }
  db$dialect$fraction(x, db$dialect$double)
}

sql_double <- function(sql, db) {
  paste0("CAST(", sql, " AS ", db$dialect$double, ")")
}

#' A column as R would see it: NaN is missing, and text is compared byte by byte
#' @noRd
sql_column <- function(name, db) {
  if (name %in% names(db$computed)) {
    return(db$computed[[name]])
  }
  type <- get_column(db$frame, name)
  sql <- sql_name(name, db)
  if (is.character(type) || is.factor(type)) {
    return(fill(db$bytewise, sql))
  }
  if (inherits(type, "Date") && db$dialect$loose) {
    # It may hold days or text.
    return(sql_case(
      paste0("TYPEOF(", sql, ") = 'text'"),
      paste0("JULIANDAY(", sql, ") - 2440587.5"),
      sql
    ))
  }
  if (!rlang::is_bare_double(db$frame[[name]])) {
    return(sql)
  }
  real <- fill(db$dialect$real, sql)
  if (name %in% db$complete) real else fill(db$dialect$not_nan, real)
}

sql_case <- function(when, then, otherwise = "NULL") {
  if (length(when) == 0) {
    return(otherwise)
  }
  paste(
    "CASE",
    paste("WHEN", when, "THEN", then, collapse = " "),
    "ELSE",
    otherwise,
    "END"
  )
}

sql_flag <- function(condition) {
  sql_case(condition, 1, 0)
}

#' A binary search, so that a row meets few of the comparisons
#'
#' @param tests SQL conditions, each true for all the rows that the last is.
#' @param results One more than `tests`: the result for the first that is true.
#' @noRd
sql_search <- function(tests, results) {
  differs <- utils::head(results, -1) != results[-1]
  tests <- tests[differs]
  results <- results[c(differs, TRUE)]
  if (length(tests) == 0) {
    return(results)
  }
  half <- seq_len((length(tests) + 1) %/% 2)
  sql_case(
    tests[[length(half)]],
    sql_search(tests[half[-1] - 1], results[half]),
    sql_search(tests[-half], results[-half])
  )
}

#' @param columns A character vector of SQL, named by SQL identifiers.
#' @param from A query.
#' @noRd
sql_select <- function(columns, from) {
  paste0(
    "SELECT ",
    toString(paste(columns, "AS", names(columns))),
    " FROM (\n",
    from,
    "\n) AS q"
  )
}

#' @return `sql`, named by a prefix and each one's place.
#' @noRd
numbered <- function(sql, prefix) {
  rlang::set_names(
    sql %||% character(),
    sprintf("%s%d", prefix, seq_along(sql))
  )
}

sql_keep <- function(names) {
  rlang::set_names(names)
}

sql_text <- function(sql, db) {
  paste0("CAST(", sql, " AS ", db$dialect$text, ")")
}

sql_group <- function(columns, from, keys, where = NULL) {
  paste(
    c(
      sql_select(columns, from),
      if (length(where) > 0) c("WHERE", paste(where, collapse = " AND ")),
      if (length(keys) > 0) c("GROUP BY", toString(keys))
    ),
    collapse = " "
  )
}

sql_is_in <- function(sql, values, db) {
  if (length(values) == 0) {
    return("(1 = 0)")
  }
  paste0(
    "(",
    sql,
    if (length(values) == 1) " = (" else " IN (",
    toString(sql_values(values, db)),
    "))"
  )
}

sql_floor <- function(sql, db) {
  fill(db$dialect$floor, sql)
}

sql_without_space <- function(sql, db) {
  Reduce(
    function(sql, space) paste0("REPLACE(", sql, ", ", space, ", '')"),
    sql_values(c(" ", "\t", "\r", "\n"), db),
    sql
  )
}

#' Find text in columns of numbers
#'
#' SQLite lets such a column hold text, such as '' from a file, and holds any
#' text to be above every number.
#' @param names A character vector of columns.
#' @return SQL for the name of the first that holds text, or else NULL.
#' @noRd
stray_text_sql <- function(names, db) {
  risky <- Filter(
    function(name) db$dialect$loose && is.numeric(db$frame[[name]]),
    names
  )
  sql_case(
    fill("? >= ''", vapply(risky, sql_name, "", db)),
    sql_values(risky, db)
  )
}

# A whole number is not cast, since a double would merge long ids.
sql_id <- function(name, db) {
  sql <- sql_column(name, db)
  raw <- sql_name(name, db)
  cast <- sql != raw && is.numeric(get_column(db$frame, name))
  if (!cast) {
    return(sql)
  }
  if (name %in% db$complete) raw else sql_case(paste(sql, "IS NOT NULL"), raw)
}

#' @param counts The name of a column of counts, or `NULL`.
#' @return SQL for the number of rows that one row stands for.
#' @noRd
sql_size <- function(counts, db) {
  if (is.null(counts)) "1" else sql_double(sql_column(counts, db), db)
}

sql_count <- function(counts, db) {
  if (is.null(counts)) "COUNT(*)" else fill("SUM(?)", sql_size(counts, db))
}
