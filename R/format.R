format_count <- function(x) {
  text <- formatC(
    x,
    format = "f",
    digits = 0,
    big.mark = ",",
    decimal.mark = "."
  )
  text[is.na(x)] <- ""
  trimws(text)
}

count_of <- function(n, noun, plural = paste0(noun, "s")) {
  paste(format_count(n), if (n == 1) noun else plural)
}

# Enough decimals to show a rate of this size.
decimals_for <- function(rate) {
  min(15, max(4, 2 - floor(log10(rate))))
}

#' Round a bound outward, so that it never promises more than was proved
#'
#' @param x A double vector.
#' @param direction 1 for an upper bound, -1 for a lower one, 0 for an estimate.
#' @param decimals A whole number.
#' @return A character vector, empty where `x` is missing.
#' @noRd
format_rate <- function(x, direction = 0, decimals = 4) {
  rounded <- round(x, decimals)
  inward <- direction * (x - rounded) > 0
  text <- sprintf("%.*f", decimals, rounded + inward * direction / 10^decimals)
  text[is.na(x)] <- ""
  text
}

format_percent <- function(x, direction = 0, decimals = 1) {
  text <- format_rate(signif(100 * x, 15), direction, decimals)
  paste0(sub("[.]?0+$", "", text), "%")
}

format_alpha <- function(alpha, direction = 1) {
  format_percent(alpha, direction, decimals_for(alpha) - 2)
}

format_confidence <- function(delta) {
  paste(format_percent(1 - delta, -1, decimals_for(delta) - 2), "confidence")
}

format_number <- function(x, digits = 4) {
  trimws(formatC(x, digits = digits, format = "g", decimal.mark = "."))
}

join_words <- function(words) {
  if (length(words) < 2) {
    return(words)
  }
  paste(toString(utils::head(words, -1)), "and", utils::tail(words, 1))
}
