# Clopper and Pearson's limits on counts, and Gaffke's on any other units.

#' @export
bound_traits.vouch_exact_bound <- function(bound) {
  new_traits("finite-sample")
}

#' @export
bound_limits.vouch_exact_bound <- function(bound, tally, level) {
  if (is_count_tally(tally)) {
    return(cpp_exact_limits(tally$total, tally$n, level))
  }
  cpp_gaffke_limits(tally, level, thread_count())
}

#' @export
bound_p_values.vouch_exact_bound <- function(
  bound,
  tally,
  target,
  at_most = TRUE
) {
  upper <- as_upper_target(tally, target, at_most)
  if (is_count_tally(tally)) {
    return(cpp_binomial_p_values(upper$tally$total, tally$n, upper$target))
  }
  cpp_gaffke_p_values(upper$tally, upper$target, thread_count())
}

#' @export
bound_needed.vouch_exact_bound <- function(bound, tally, target, level) {
  if (is_count_tally(tally)) {
    # It depends on the rate alone, which small regions often share.
    rate <- tally$total / pmax(tally$n, 1)
    first <- !duplicated(rate)
    needed <- cpp_rows_to_decide(
      tally$total[first],
      tally$n[first],
      target,
      level,
      FALSE
    )
    return(needed[match(rate, rate[first])])
  }
  cpp_units_to_decide(tally, target, level, FALSE)
}
