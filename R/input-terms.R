#' Evaluate a frozen expression on rows
#'
#' @param term A list from [freeze_term()].
#' @param rows A list from [new_rows()].
#' @return A vector with one value a row.
#' @noRd
term_values <- function(term, rows) {
  if (rows$counted) {
    return(rows$terms[[term_key(term)]])
  }
  if (is.symbol(term$expr)) {
    x <- get_column(rows$frame, names(term$types))
    return(conform_logical(x, term$types[[1]]))
  }
  columns <- Map(
    conform_column,
    names(term$types),
    term$types,
    list(rows$frame)
  )
  value <- tryCatch(
    eval(term$expr, columns, baseenv()),
    error = function(cause) refuse_evaluation(term$expr, cause)
  )
  value <- as_plain(value, code_text(term$expr))
  if (length(value) == nrow(rows$frame)) {
    value
  } else {
    rep(value, length.out = nrow(rows$frame))
  }
}

term_key <- function(term) {
  rlang::hash(term$expr)
}

# A database without a logical type gives 0 and 1.
conform_logical <- function(x, type) {
  if (is.logical(type) && is.numeric(x) && all(x %in% c(0, 1, NA))) {
    return(as.logical(x))
  }
  if (is.numeric(type) && is.logical(x)) as.integer(x) else x
}

#' Give a new column the type and the levels that it had in fitting
#' @noRd
conform_column <- function(name, type, frame) {
  x <- conform_logical(get_column(frame, name), type)
  if (is.factor(type)) {
    return(conform_factor(x, type))
  }
  if (is.character(type) && is.factor(x)) {
    x <- as.character(x)
  }
  if (column_kind(x) == column_kind(type)) {
    return(x)
  }
  if (all(is.na(x))) {
    return(type[rep(NA_integer_, length(x))])
  }
  if (is.numeric(type)) {
    refuse_not_numbers(x, name)
  }
  refuse(
    "column",
    "{.field {name}} was {.cls {was}} in fitting and is now
    {.cls {now}}; convert it.",
    name = name,
    was = column_kind(type),
    now = column_kind(x)
  )
}

column_kind <- function(x) {
  if (is.numeric(x)) {
    "numeric"
  } else {
    intersect(
      c("Date", "POSIXct", "factor", class(x)),
      class(x)
    )[[1]]
  }
}

conform_factor <- function(x, type) {
  if (identical(levels(x), levels(type)) && identical(class(x), class(type))) {
    return(x)
  }
  text <- as_text(x)
  levels <- union(levels(type), text[!is.na(text)])
  structure(match(text, levels), levels = levels, class = class(type))
}

#' @return The rows whose level has no place in the order seen in fitting.
#' @noRd
unplaced_rows <- function(term, rows) {
  if (rows$counted || is.symbol(term$expr)) {
    return(integer())
  }
  numbered <- any(
    c("as.integer", "as.numeric", "as.double", "ifelse") %in%
      all.names(term$expr)
  )
  ranked <- Filter(if (numbered) is.factor else is.ordered, term$types)
  unlist(
    Map(
      function(name, type) {
        which(unclass(conform_column(name, type, rows$frame)) > nlevels(type))
      },
      names(ranked),
      ranked
    ),
    use.names = FALSE
  )
}
