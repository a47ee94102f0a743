# The rank rule, which holds on average and gives no limits. The bound holds the
# `alpha` to meet, and the number of `rows` in all.

#' @export
bound_traits.vouch_conformal_bound <- function(bound) {
  new_traits("on average", plans = FALSE)
}

#' @export
bound_summary.vouch_conformal_bound <- function(bound, tally, level) {
  answered <- cpp_conformal_answers(
    tally$total,
    tally$n,
    bound$rows,
    bound$alpha
  )
  vctrs::data_frame(
    count_summary(tally),
    lower = NA_real_,
    upper = NA_real_,
    status = new_factor(2L - answered, status_levels[1:3])
  )
}
