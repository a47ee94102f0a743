verdict_levels <- c("calibrated", "undecided", "miscalibrated")

#' @param counted A list from [add_earlier_bins()].
#' @param bound A list from [bound_named()].
#' @param choices A list of the settings.
#' @return A tibble.
#' @noRd
bin_table <- function(layers, bins, counted, bound, choices) {
  size <- length(bins$from)
  counts <- lapply(counted$slots, function(x) {
    cpp_tally_codes(bins$bin, size, x)
  })
  tallies <- counted$tallies %||%
    list(
      rate = new_tally(counts$n, counts$events, metric_named("prevalence")),
      score = list(n = counts$n, total = counts$score)
    )
  found <- bound_summary(
    bound,
    tallies$rate,
    level_of_an_interval(choices$delta, size, bound)
  )
  mean_score <- as.double(rate_of(tallies$score$total, tallies$score$n))
  over_score <- function(x) {
    if (choices$probabilities) {
      ifelse(mean_score > 0, x / mean_score, NA_real_)
    } else {
      NA_real_
    }
  }
  later <- list(
    mean_score = mean_score,
    oe = over_score(found$estimate),
    oe_lower = over_score(found$lower),
    oe_upper = over_score(found$upper),
    units = found$units
  )
  table <- vctrs::df_list(
    bin = bins$label,
    from = bins$from,
    to = bins$to,
    !!!probability_columns(choices, counts, found, found$estimate),
    verdict = bin_verdicts(choices, bins, found),
    tolerance = choices$tolerance,
    n_effective = if (choices$method == "weighted") {
      describe_tally(tallies$rate)$effective
    },
    !!!later
  )
  with_region_columns(table, layers, bins$region, names(later))
}

# The true rate minus any score of the bin lies between these two gaps.
bin_verdicts <- function(choices, bins, limits) {
  least <- limits$lower - pmin(pmax(bins$to, 0), 1)
  most <- limits$upper - pmin(pmax(bins$from, 0), 1)
  code <- 2L -
    (pmax(most, -least) <= choices$tolerance) +
    (pmax(least, -most) > choices$tolerance)
  new_factor(if (choices$probabilities) code else NA * code, verdict_levels)
}

#' The columns that every table of bins or cells has
#'
#' @param choices A list of `delta`, `method` and `guarantee`.
#' @param counts A list of `n` and `events`.
#' @param limits A list of `lower` and `upper`.
#' @noRd
probability_columns <- function(
  choices,
  counts,
  limits,
  estimate = rate_of(counts$events, counts[["n"]])
) {
  vctrs::df_list(
    n = counts[["n"]],
    events = counts$events,
    estimate = estimate,
    lower = limits$lower,
    upper = limits$upper,
    delta = choices$delta,
    method = choices$method,
    guarantee = choices$guarantee
  )
}
