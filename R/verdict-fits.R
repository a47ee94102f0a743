# The fits that a gate, a report or a certificate is given.

#' @param fits A list of what the user gave in `...`.
#' @return A list of checked fits.
#' @noRd
read_fits <- function(fits) {
  pathed <- any(vapply(fits, is.character, NA))
  fits <- lapply(fits, as_fit)
  if (length(fits) == 0 || any(vapply(fits, is.null, NA))) {
    refuse(
      "argument",
      c(
        "{.arg ...} must hold one or more fits, and nothing else.",
        i = if (pathed) {
          "Name any other argument, as in {.code file = \"report.html\"}."
        } else {
          "Give the fits themselves, not their tables; for a list of them,
           write {.code !!!fits}."
        }
      )
    )
  }
  fits
}

#' @return A character vector: the user's name for each fit, or else its own.
#' @noRd
fit_titles <- function(fits) {
  given <- rlang::names2(fits)
  own <- vapply(fits, function(fit) describe(fit)$title, "", USE.NAMES = FALSE)
  trimws(ifelse(nzchar(given), given, own))
}
