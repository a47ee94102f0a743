#' How many labels are needed
#'
#' `plan_labels()` gives the rows that a region needs for [certify_regions()] to
#' trust it with a given chance. `plan_bins()` gives the rows for
#' [calibrate_bins()] to reach intervals of a given width. All the arguments are
#' recycled to one length.
#'
#' Power rises with the sample size in a sawtooth, so `n` is the least size from
#' which on it never falls below `power`. It comes from exact binomial sums.
#' The plan is for one check on independent rows that count alike. For clusters,
#' weights, other metrics or several checks at once, use [plan_study()].
#'
#' @param alpha A numeric vector: the error rate that you tolerate.
#' @param error A numeric vector: the region's true error, as you expect it.
#' @param ... Not used; the arguments after it must be named.
#' @param n_regions A vector of whole numbers: the regions that will be tested
#'   together, times the metrics.
#' @param power A numeric vector: the chance of being trusted that you want.
#' @param delta A numeric vector: the chance that the sample misleads.
#' @param share A numeric vector: the region's share of the population.
#' @param population `NULL`, or a vector of whole numbers: the rows that the
#'   labels will be drawn from, if the claim is to be about those alone. The
#'   plan then takes each region's size to be known, as it is where
#'   [certify_regions()] gets the rows and they are drawn evenly.
#' @return A tibble of the arguments, with `n`, the rows in one region or bin,
#'   and `total`, the rows to label. For a region `total` holds `n` of its rows
#'   on average, and both are `Inf` unless `error` is below `alpha`. For bins it
#'   is for equal regions with continuous scores, whatever the rate of events.
#' @references
#' Clopper, C. J. and Pearson, E. S. (1934). The use of confidence or fiducial
#' limits illustrated in the case of the binomial. *Biometrika* 26, 404-413.
#' @examples
#' plan_labels(alpha = c(0.05, 0.01))
#' plan_labels(0.1, error = c(0.02, 0.05, 0.08), n_regions = 12, share = 0.05)
#' plan_labels(0.1, error = 0.08, population = c(1000, 3000, 1e6))
#' plan_bins(width = c(0.2, 0.1), bins = 10)
#' @export
plan_labels <- function(
  alpha = 0.1,
  error = 0,
  ...,
  n_regions = 1,
  power = 0.8,
  delta = 0.05,
  share = 1,
  population = NULL
) {
  local_call()
  check_no_dots(...)
  check_rate(alpha, several = TRUE)
  check_rate(error, closed = TRUE, several = TRUE)
  check_whole(n_regions, several = TRUE)
  check_rate(power, several = TRUE)
  check_delta(delta, several = TRUE)
  check_number(
    share,
    function(x) x > 0 & x <= 1,
    "above 0 and at most 1",
    several = TRUE
  )
  if (!is.null(population)) {
    check_whole(population, several = TRUE)
  }
  plan <- recycle_arguments(
    alpha = alpha,
    error = error,
    n_regions = n_regions,
    power = power,
    delta = delta,
    share = share,
    population = population
  )
  level <- level_of_a_row(plan$delta, plan$n_regions)
  if (is.null(population)) {
    plan$n <- mapply(
      cpp_rows_for_power,
      plan$alpha,
      plan$error,
      level,
      plan$power
    )
  } else {
    size <- pmax(round(plan$population * plan$share), 1)
    plan$n <- mapply(
      cpp_draws_for_power,
      size,
      round(plan$error * size),
      floor(signif(plan$alpha * size, 15)),
      level,
      plan$power
    )
  }
  plan$total <- ceiling(signif(plan$n / plan$share, 15))
  if (!is.null(population)) {
    plan$total <- ifelse(
      is.finite(plan$n),
      pmin(plan$total, plan$population),
      Inf
    )
    plan <- plan[c(setdiff(names(plan), "population"), "population")]
  }
  plan
}

#' @rdname plan_labels
#' @param width A numeric vector: the widest interval that you tolerate.
#' @param bins A vector of whole numbers: the bins in each region.
#' @export
plan_bins <- function(width, bins = 10, ..., n_regions = 1, delta = 0.05) {
  local_call()
  check_no_dots(...)
  check_rate(width, several = TRUE)
  check_whole(bins, several = TRUE)
  check_whole(n_regions, several = TRUE)
  check_delta(delta, several = TRUE)
  plan <- recycle_arguments(
    width = width,
    bins = bins + 0,
    n_regions = n_regions,
    delta = delta
  )
  plan$n <- mapply(
    cpp_rows_for_width,
    plan$width,
    level_of_an_interval(plan$delta, plan$bins * plan$n_regions)
  )
  # Each inner edge takes a row of its own.
  plan$total <- plan$n_regions * (plan$bins * (plan$n + 1) - 1)
  plan
}

recycle_arguments <- function(...) {
  given <- Filter(Negate(is.null), list(...))
  sizes <- lengths(given)
  if (!all(sizes %in% c(1, max(sizes)))) {
    refuse(
      "argument",
      "{.arg {args}} must have the same length, or length 1.",
      args = names(sizes)[sizes > 1]
    )
  }
  tibble::new_tibble(vctrs::df_list(!!!lapply(given, unname)))
}
