# Limits that hold at all sample sizes at once.

#' @export
bound_traits.vouch_anytime_bound <- function(bound) {
  new_traits("anytime", joint = TRUE)
}

#' @export
bound_limits.vouch_anytime_bound <- function(bound, tally, level) {
  if (is_count_tally(tally)) {
    return(cpp_anytime_limits(tally$total, tally$n, level))
  }
  cpp_betting_limits(tally, level_of_a_side(level), thread_count())
}

#' @export
bound_needed.vouch_anytime_bound <- function(bound, tally, target, level) {
  if (is_count_tally(tally)) {
    return(cpp_rows_to_decide(tally$total, tally$n, target, level, TRUE))
  }
  cpp_units_to_decide(tally, target, level_of_a_side(level), TRUE)
}
