#' @param source A list from [new_source()].
#' @param column A string.
#' @return A double vector.
#' @noRd
read_numbers <- function(source, column) {
  x <- get_column(rows_of(source), column)
  if (is.numeric(x) || all(is.na(x))) {
    return(as.double(x))
  }
  refuse_not_numbers(x, column)
}

check_finite <- function(x, column, source) {
  largest <- max(cpp_range(x) * c(-1, 1))
  if (largest == Inf) {
    refuse(
      "scores",
      c(
        "{.field {column}} is infinite {where}.",
        i = "Cap it at a finite value, chosen beforehand."
      ),
      column = column,
      where = where_bad(is.infinite(x), source)
    )
  }
  if (largest > 1e150) {
    refuse(
      "scores",
      c(
        "{.field {column}} is too large to compute with {where}: its square
         overflows.",
        i = "Rescale it. If such a value means missing, make it {.code NA}."
      ),
      column = column,
      where = where_bad(abs(x) > 1e150, source)
    )
  }
  x
}

#' @param range The least and the most that `x` may be.
#' @noRd
check_in_range <- function(x, range, code, source) {
  ends <- cpp_range(as.double(x))
  if (ends[[1]] < range[[1]] || ends[[2]] > range[[2]]) {
    refuse(
      "range",
      c(
        "{.code {code}} is outside its range, {range[1]} to {range[2]},
         {where}.",
        i = "Give the range that it can take in the population, or cap it with
             {.fn pmin} and {.fn pmax}."
      ),
      code = code,
      range = range,
      where = where_bad(x < range[[1]] | x > range[[2]], source)
    )
  }
}

# Arithmetic can leave a probability this far outside 0 to 1.
rounding_slack <- 1e-14

#' @return A double vector on any scale, with such near misses put right.
#' @noRd
read_scores <- function(source, column) {
  x <- read_numbers(source, column)
  if (!are_probabilities(x)) {
    x[which(x < 0 & x >= -rounding_slack)] <- 0
    x[which(x > 1 & x <= 1 + rounding_slack)] <- 1
  }
  x
}

are_probabilities <- function(score) {
  ends <- cpp_range(as.double(score))
  ends[[1]] >= 0 && ends[[2]] <= 1
}

read_probabilities <- function(source, column) {
  x <- read_numbers(source, column)
  if (are_probabilities(x)) {
    return(x)
  }
  x <- read_scores(source, column)
  if (!are_probabilities(x)) {
    refuse_not_probability(x, column, source)
  }
  x
}

#' @param any_scale A flag: does the function take `probability = FALSE`?
#' @noRd
refuse_not_probability <- function(x, column, source, any_scale = FALSE) {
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
      },
      i = if (any_scale) {
        "For a marker or a score on any scale, give {.arg threshold} and
         {.code probability = FALSE}."
      }
    ),
    column = column,
    where = where_bad(x < 0 | x > 1, source)
  )
}
