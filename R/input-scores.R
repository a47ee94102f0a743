#' @param rows A list from [new_rows()].
#' @param column A string.
#' @return A double vector.
#' @noRd
read_numbers <- function(rows, column) {
  x <- get_column(rows$frame, column)
  if (is.numeric(x) || all(is.na(x))) {
    return(as.double(x))
  }
  refuse_not_numbers(x, column)
}

refuse_not_numbers <- function(
  x,
  column,
  remedy = "Give a column of numbers."
) {
  values <- as_text(unique(x[!is.na(x)]))
  check_encoding(values, column)
  refuse(
    "scores",
    c(
      "{.field {column}} must hold numbers, not {.cls {class}} values such as
     {.val {shown}}.",
      i = "{cause}"
    ),
    column = column,
    class = class(x)[[1]],
    shown = utils::head(values, 3),
    cause = number_text_cause(values) %||% remedy
  )
}

check_finite <- function(x, column, rows) {
  if (!is.finite(sum(x, na.rm = TRUE)) && any(is.infinite(x))) {
    refuse(
      "scores",
      c(
        "{.field {column}} is infinite {where}.",
        i = "Cap it at a finite value, chosen beforehand."
      ),
      column = column,
      where = where_bad(is.infinite(x), rows)
    )
  }
  x
}

read_probabilities <- function(rows, column) {
  x <- read_numbers(rows, column)
  if (any(x < 0 | x > 1, na.rm = TRUE)) {
    refuse_not_probability(x, column, rows)
  }
  x
}

refuse_not_probability <- function(x, column, rows) {
  refuse(
    "scores",
    c(
      "{.field {column}} must be a probability, but is outside 0 to 1 {where}.",
      i = if (any(x < 0, na.rm = TRUE)) {
        "Negative values suggest log-odds or margins: use {.fn plogis}, or
       {.code predict(model, type = \"response\")}."
      } else {
        "If it is a percentage, from 0 to 100, divide it by 100. If it is a
       predicted class, make it a factor."
      }
    ),
    column = column,
    where = where_bad(x < 0 | x > 1, rows)
  )
}
