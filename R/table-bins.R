verdict_levels <- c("calibrated", "undecided", "miscalibrated")

#' @param counted A list from [add_earlier_bins()].
#' @param bound A list from [bound_named()].
#' @param choices A list of the settings.
#' @return A list of the `table`, and the `std_errors` of its rates.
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
  level <- level_of_a_part(
    level_of_an_interval(choices$delta, size, bound),
    1 + !is.null(tallies$place)
  )
  found <- bound_summary(bound, tallies$rate, level)
  mean_score <- as.double(rate_of(tallies$score$total, tallies$score$n))
  means <- list(lower = mean_score, upper = mean_score)
  if (!is.null(tallies$place)) {
    place <- bound_limits(bound, tallies$place, level)
    ends <- unit_ends(bins)
    means <- lapply(place, function(x) ends$from + x * ends$width)
  }
  over_score <- function(x, score = mean_score) {
    if (choices$probabilities) {
      ifelse(mean_score > 0, x / score, NA_real_)
    } else {
      NA_real_
    }
  }
  target <- bin_targets(choices, mean_score)
  verdict <- bin_verdicts(choices, found, mean_score, means)
  later <- list(
    mean_score = mean_score,
    oe = over_score(found$estimate),
    oe_lower = over_score(found$lower, means$upper),
    oe_upper = over_score(found$upper, means$lower),
    units = found$units,
    status = new_factor(as.integer(verdict), status_levels[1:3]),
    on_target = is_on_target(found$estimate, target$least, target$most)
  )
  table <- vctrs::df_list(
    bin = bins$label,
    from = bins$from,
    to = bins$to,
    !!!probability_columns(choices, counts, found, found$estimate),
    verdict = verdict,
    tolerance = choices$tolerance,
    n_effective = if (choices$method == "weighted") {
      describe_tally(tallies$rate)$effective
    },
    !!!later
  )
  list(
    table = with_region_columns(
      table,
      layers,
      bins$region,
      setdiff(names(later), "status")
    ),
    std_errors = bound_std_errors(bound, tallies$rate, found)
  )
}

#' @param bins A list from [slot_bins()].
#' @return A list of where each bin of probabilities starts, and its `width`.
#' @noRd
unit_ends <- function(bins) {
  from <- pmin(pmax(bins$from, 0), 1)
  list(from = from, width = pmax(pmin(bins$to, 1) - from, 0))
}

# However near a bin's rate is to its mean score, it is not calibrated if their
# ratio is proved to be below this, or above its inverse.
least_calibrated_ratio <- 0.8

#' @param choices A fit, or a list of its settings.
#' @return A list of the `least` and the `most` that each bin's true rate may
#'   be.
#' @noRd
bin_targets <- function(choices, mean_score) {
  if (!choices$probabilities) {
    return(list(least = -Inf, most = Inf))
  }
  ratio <- choices[["ratio"]]
  if (!is.null(ratio)) {
    return(list(least = mean_score * ratio, most = mean_score / ratio))
  }
  list(
    least = mean_score - choices$tolerance,
    most = mean_score + choices$tolerance
  )
}

#' @param limits A list of `lower` and `upper`: those of each bin's true rate.
#' @param means Such a list for its mean score, which may be known exactly.
#' @return A factor.
#' @noRd
bin_verdicts <- function(choices, limits, mean_score, means) {
  low <- bin_targets(choices, means$lower)
  high <- bin_targets(choices, means$upper)
  code <- rep(2L, length(mean_score))
  code[which(limits$lower >= high$least & limits$upper <= low$most)] <- 1L
  code[which(limits$upper < low$least | limits$lower > high$most)] <- 3L
  if (is.null(choices$ratio)) {
    code[which(code == 1L & seems_off_by_ratio(limits, mean_score))] <- 2L
    code[which(is_off_by_ratio(limits, means$lower, means$upper))] <- 3L
  }
  new_factor(if (choices$probabilities) code else NA * code, verdict_levels)
}

#' @param least,most Double vectors, between which each mean score lies.
#' @noRd
is_off_by_ratio <- function(limits, least, most) {
  limits$upper < least_calibrated_ratio * least |
    limits$lower > most / least_calibrated_ratio
}

#' @param limits A list of each bin's `estimate`, `lower` and `upper`.
#' @return A logical vector: is observed over expected estimated to be far from
#'   1, and proved not to be 1?
#' @noRd
seems_off_by_ratio <- function(limits, mean_score) {
  estimate <- list(lower = limits$estimate, upper = limits$estimate)
  is_off_by_ratio(estimate, mean_score, mean_score) &
    (limits$lower > mean_score | limits$upper < mean_score)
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
