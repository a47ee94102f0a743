# Limits from two strata of fixed sizes; see `core/bounds/strata.h`. The bound
# holds its `guarantee`, which is approximate where the corners were narrowed.

#' @export
bound_traits.vouch_strata_bound <- function(bound) {
  new_traits(bound$guarantee, plans = FALSE)
}

#' @export
bound_limits.vouch_strata_bound <- function(bound, tally, level) {
  cpp_strata_limits(each_stratum(tally), level, thread_count())
}

#' @export
bound_p_values.vouch_strata_bound <- function(
  bound,
  tally,
  target,
  at_most = TRUE
) {
  cpp_strata_p_values(each_stratum(tally), target, at_most, thread_count())
}

#' @param tally A list from [strata_tally()].
#' @return A list of tallies of the `first` stratum, of the `second` and of
#'   their `corners`; and each one's `rows`.
#' @noRd
each_stratum <- function(tally) {
  entries <- tally$histogram
  own <- function(k) {
    kept <- vctrs::vec_slice(entries, entries$stratum == k)
    replace(tally, "histogram", list(kept))
  }
  strata <- tally$strata
  list(
    first = own(1),
    second = own(2),
    corners = replace(tally, c("n", "histogram"), strata[c("rows", "corners")]),
    rows = strata$rows
  )
}

# A share has the logit interval of Mercaldo, Lau and Zhou (2007). At 0 or 1 it
# counts as so many of the heaviest rows that could move it.
#' @export
bound_std_errors.vouch_strata_bound <- function(bound, tally, found) {
  errors <- NextMethod()
  errors$df <- Inf
  if (tally$binary) {
    corners <- tally$strata$corners
    reach <- vapply(
      errors$estimate,
      function(share) max(abs(corners$num - share * corners$den)),
      0
    )
    errors$size <- sum_part(tally, "den") / reach
    errors$scale[shows_spread(errors)] <- "logit"
  }
  errors
}
