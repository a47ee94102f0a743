# A term as code for another program to run.

#' @param term A list from [freeze_term()], or of an `expr` alone.
#' @return A string of R code that gives the term's values with no help from its
#'   fit: each constant has all its digits, and each column the levels, units
#'   and zone that it had.
#' @noRd
exact_code <- function(term) {
  expr <- term$expr
  typed <- Map(typed_column, names(term$types), term$types, list(expr))
  deparse1(
    spell_dates(replace_names(expr, typed)),
    backtick = TRUE,
    control = c(
      "keepNA",
      "keepInteger",
      "niceNames",
      "showAttributes",
      "digits17"
    )
  )
}

#' @param type The column without rows.
#' @param expr The expression that uses it.
#' @return An expression: the column, with as much of its type as matters there.
#' @noRd
typed_column <- function(name, type, expr) {
  x <- as.symbol(name)
  if (inherits(type, "difftime")) {
    number <- call("as.double", x, units = units(type))
    if (is.call(expr)) {
      call("as.difftime", number, units = units(type))
    } else {
      number
    }
  } else if (!is.call(expr)) {
    x
  } else if (has_ranked_levels(type, expr)) {
    call("factor", x, levels = levels(type), ordered = is.ordered(type))
  } else if (inherits(type, "POSIXct") && has_zone(type)) {
    call(".POSIXct", x, tz = attr(type, "tzone")[[1]])
  } else {
    x
  }
}
