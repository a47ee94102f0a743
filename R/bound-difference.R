# The first model's metric less the second's, from each one's own limits. The
# bound holds the `inner` bound that gives those, the `second` model's tally,
# and the flag `near_one`: is the better model the one that is nearer to 1? It
# may hold the tally of the `pair`, which gives only a standard error.

#' @export
bound_traits.vouch_difference_bound <- function(bound) {
  new_traits(bound_traits(bound$inner)$guarantee, plans = FALSE)
}

# `lower` and `upper` are of what is judged, which may be a distance from 1.
#' @export
bound_summary.vouch_difference_bound <- function(bound, tally, level) {
  # A distance from 1 rests on both of each model's limits.
  each <- lapply(
    list(tally, bound$second),
    bound_summary,
    bound = bound$inner,
    level = level_of_a_part(level, if (bound$near_one) 4 else 2)
  )
  plain <- do.call(subtract_limits, each)
  judged <- if (bound$near_one) {
    do.call(subtract_limits, lapply(each, distance_from_one))
  } else {
    plain
  }
  vctrs::data_frame(
    judged,
    plain_lower = plain$lower,
    plain_upper = plain$upper
  )
}

#' @export
bound_std_errors.vouch_difference_bound <- function(bound, tally, found) {
  errors_of <- function(x) bound_std_errors(bound$inner, x, count_summary(x))
  if (!is.null(bound[["pair"]])) {
    return(errors_of(bound$pair))
  }
  each <- lapply(list(tally, bound$second), errors_of)
  gap <- each[[1]]$estimate - each[[2]]$estimate
  contrast_std_errors(each[[1]], each[[2]], FALSE, gap, "difference")
}

subtract_limits <- function(first, second) {
  first$estimate <- first$estimate - second$estimate
  first$lower <- first$lower - second$upper
  first$upper <- first$upper - second$lower
  first
}

distance_from_one <- function(found) {
  found[c("estimate", "lower", "upper")] <- list(
    abs(found$estimate - 1),
    pmax(found$lower - 1, 1 - found$upper, 0),
    pmax(found$upper - 1, 1 - found$lower)
  )
  found
}
