# The SQL of the functions of a probability for each label. Their sums are
# written flat, since SQLite cannot parse deep brackets.

#' @param sql A character vector: the SQL of each label's probability, or of one
#'   label's alone.
#' @return A condition: are they probabilities, that sum to 1?
#' @noRd
sql_are_chances <- function(sql, db) {
  ends <- sql_values(c(-rounding_slack, 1 + rounding_slack), db)
  tests <- c(
    paste(sql, "BETWEEN", ends[[1]], "AND", ends[[2]]),
    if (length(sql) > 1) {
      sprintf(
        "ABS(%s - 1) <= %s",
        paste(sql, collapse = " + "),
        sql_number(total_slack(length(sql)), db)
      )
    }
  )
  fill("(?)", paste(tests, collapse = " AND "))
}

# Probabilities that were rounded to two decimals still pass.
total_slack <- function(labels) {
  min(0.25, 0.01 + 0.005 * labels)
}

#' @param name A string: one of `role_functions`.
#' @param args A list of its arguments.
#' @param sql_of A function that gives the SQL of one of them, as a double.
#' @noRd
sql_of_chances <- function(name, args, sql_of, db) {
  if (name == "chance_of") {
    x <- sql_of(args[[1]])
    return(sql_case(paste(x, c("< 0", "> 1")), c("0.0", "1.0"), x))
  }
  labelled <- name %in% c("likeliest_of", "pick_of")
  each <- if (labelled) args[-1] else args
  if (name == "pick_of") {
    is <- paste(sql_of(args[[1]]), "=", seq_along(each))
    return(sql_case(is, vapply(each, sql_of, "")))
  }
  if (name == "squares_of") {
    squares <- fill("? * ?", vapply(each, sql_of, ""))
    return(fill("(?)", paste(squares, collapse = " + ")))
  }
  # The labels are compared as they are stored, which keeps the query short.
  stored <- vapply(
    each,
    function(x) sql_of(if (rlang::is_call(x, "chance_of")) x[[2]] else x),
    ""
  )
  size <- length(stored)
  if (size > most_sql_labels) {
    refuse_size(
      size,
      most_sql_labels,
      "labels in one query",
      "Collect the rows."
    )
  }
  beats_later <- vapply(
    seq_len(size - 1),
    function(k) {
      paste(stored[[k]], ">=", stored[-seq_len(k)], collapse = " AND ")
    },
    ""
  )
  results <- if (labelled) {
    sql_values(args[[1]], db)
  } else {
    vapply(each, sql_of, "")
  }
  sql_case(
    sql_are_chances(stored, db),
    sql_case(beats_later, results[-size], results[[size]])
  )
}

# Each is compared with every other.
most_sql_labels <- 50
