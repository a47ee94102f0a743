# The empirical Bernstein bound, for counts.

#' @export
bound_traits.vouch_bernstein_bound <- function(bound) {
  new_traits("finite-sample", joint = TRUE)
}

#' @export
bound_limits.vouch_bernstein_bound <- function(bound, tally, level) {
  if (!is_count_tally(tally)) {
    refuse_combination(
      "The Bernstein bound",
      "`cluster` or `weights`",
      "Use bound = \"exact\"."
    )
  }
  cpp_bernstein_limits(tally$total, tally$n, level)
}
