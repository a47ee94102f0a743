# The engine gives each row a key that says which case it is. R works out the
# prediction for every case, and the query looks it up.

most_sql_cases <- 2e4

check_case_count <- function(count) {
  if (count > most_sql_cases) {
    refuse_size(count, most_sql_cases, "cases in one query")
  }
}

#' @param values A vector with the result for each key, from 1.
#' @noRd
sql_lookup <- function(key, values, db) {
  if (is.factor(values)) {
    values <- as.character(values)
  }
  if (length(values) == 0) {
    return(sql_text("NULL", db))
  }
  runs <- vctrs::vec_identify_runs(values)
  last <- which(!duplicated(runs, fromLast = TRUE))
  sql <- sql_search(
    paste(key, "<=", c(0, utils::head(last, -1))),
    c("NULL", sql_values(values[last], db))
  )
  if (is.double(values)) sql_double(sql, db) else sql_text(sql, db)
}

score_sql <- function(column, db) {
  check_number_column(column, db)
  sql <- sql_column(column, db)
  if (db$dialect$loose) {
    sql <- sql_case(paste(sql, "< ''"), sql)
  }
  sql_mend_score(sql, db)
}

class_sql <- function(column, labels, db) {
  kind <- value_kind(column, db)
  text <- c(labels$levels, if (labels$zero_one) names(zero_one))
  text <- union(text, names(labels$aliases)[labels$aliases %in% text])
  values <- switch(
    kind,
    character = text,
    logical = as.logical(text),
    suppressWarnings(as.double(text))
  )
  known <- !is.na(values)
  sql_case(
    paste(
      to_sql(column, db),
      "=",
      sql_values(values[known], db),
      recycle0 = TRUE
    ),
    match_labels(text[known], labels),
    0
  )
}
