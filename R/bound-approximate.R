# Large-sample limits. A sample with few heavy errors looks more precise than it
# is, so they allow for one more unit at the worst value.

#' @export
bound_traits.vouch_approximate_bound <- function(bound) {
  new_traits("approximate", plans = FALSE)
}

#' @export
bound_limits.vouch_approximate_bound <- function(bound, tally, level) {
  tally <- as_histogram(tally)
  cpp_approximate_limits(
    tally,
    unseen_units(tally),
    is.null(tally$unseen),
    level,
    thread_count()
  )
}

#' @export
bound_p_values.vouch_approximate_bound <- function(
  bound,
  tally,
  target,
  at_most = TRUE
) {
  upper <- as_upper_target(tally, target, at_most)
  tally <- as_histogram(upper$tally)
  cpp_approximate_p_values(
    tally,
    unseen_units(tally),
    is.null(tally$unseen),
    upper$target,
    thread_count()
  )
}

#' @return A list of each cell's unseen unit: its size, and how low and how high
#'   its value may be.
#' @noRd
unseen_units <- function(tally) {
  guesses <- matrix(unlist(tally$unseen) %||% NaN, 2, length(tally$n))
  list(unseen_size(tally), guesses[1, ], guesses[2, ])
}

#' @return For each cell, the rows that an unseen unit would count for.
#' @noRd
unseen_size <- function(tally) {
  sampling <- tally$sampling
  if (tally$low[[2]] != 1 || tally$high[[2]] != 1) {
    rows <- pmax(tally$n / describe_tally(tally)$units, 1)
    heaviest <- (sampling$heaviest %||% 1) * (tally$stands_for %||% 1)
    return(heaviest * pmin(rows, sampling$cap, na.rm = TRUE))
  }
  # A unit's denominator is then its size. Large units make most of the
  # variance, so each counts here as it does there.
  cpp_describe_units(tally)$typical
}
