# Large-sample limits, from the units' variance or from a survey's design.

#' @export
bound_traits.vouch_approximate_bound <- function(bound) {
  new_traits("approximate")
}

#' @export
bound_limits.vouch_approximate_bound <- function(bound, tally, level) {
  limits <- cpp_approximate_limits(as_histogram(tally), level)
  if (is.null(tally$survey)) {
    return(limits)
  }
  found <- vapply(tally$survey, function(at) at(level), c(0, 0))
  range <- metric_range(tally)
  # The units' own limits stay where the design shows no variance.
  known <- !is.nan(found[1, ])
  limits$lower[known] <- pmax(found[1, known], range[[1]])
  limits$upper[known] <- pmin(found[2, known], range[[2]])
  limits
}

#' @export
bound_needed.vouch_approximate_bound <- function(bound, tally, target, level) {
  needed <- cpp_units_to_decide(
    as_histogram(tally),
    target,
    level,
    FALSE,
    FALSE
  )
  # A design's effect on the variance is not in the histogram.
  if (is.null(tally$survey)) needed else NA * needed
}
