verdict_levels <- c("calibrated", "undecided", "miscalibrated")

bin_kind <- function() {
  probability_kind(
    limits = bin_limits,
    agrees = function(fit) {
      bins <- slot_bins(fit)
      identical(fit$table$from, bins$from) &&
        identical(fit$table$to, bins$to) &&
        identical(fit$table$region, region_names(fit$layers)[bins$region]) &&
        nrow(fit$tally) == 2 * nrow(fit$edges)
    },
    fields = list(
      layers = is_whole_layers,
      edges = is_whole_table,
      tally = is_whole_table,
      tolerance = is_number,
      n_split = is_number,
      probabilities = rlang::is_bool,
      fixed = rlang::is_bool
    ),
    describe = describe_bins,
    display = display_bins,
    headline = bin_headline
  )
}

#' Bound a fit's counts
#'
#' @param weigh `NULL`, or a function of [slot_bins()] and the number of bins
#'   that gives each one's `estimate`, `limits` and `n_effective`.
#' @noRd
with_bin_table <- function(fit, weigh = NULL) {
  bins <- slot_bins(fit)
  size <- length(bins$from)
  counts <- lapply(fit$tally, function(x) cpp_tally_codes(bins$bin, size, x))
  rates <- if (is.null(weigh)) plain_rates(fit, counts) else weigh(bins, size)
  estimate <- replace(rates$estimate, is.nan(rates$estimate), NA)
  table <- vctrs::df_list(
    bin = bins$label,
    from = bins$from,
    to = bins$to,
    !!!probability_columns(fit, counts, rates$limits, estimate),
    verdict = bin_verdicts(fit, bins, rates$limits),
    tolerance = fit$tolerance,
    n_effective = rates$n_effective
  )
  fit$table <- with_region_columns(table, fit$layers, bins$region)
  fit$n_on_edge <- sum(bins$lone) + 0
  fit
}

plain_rates <- function(fit, counts) {
  level <- fit$delta / length(counts$n)
  list(
    estimate = rate_of(counts$events, counts$n),
    limits = switch(
      fit$method,
      exact = cpp_exact_limits(counts$events, counts$n, level / 2),
      bernstein = cpp_bernstein_limits(counts$events, counts$n, level),
      anytime = cpp_anytime_limits(counts$events, counts$n, level)
    )
  )
}

# The true rate minus any score of the bin lies between these two gaps.
bin_verdicts <- function(fit, bins, limits) {
  least <- limits$lower - pmin(pmax(bins$to, 0), 1)
  most <- limits$upper - pmin(pmax(bins$from, 0), 1)
  code <- 2L -
    (pmax(most, -least) <= fit$tolerance) +
    (pmax(least, -most) > fit$tolerance)
  new_factor(if (fit$probabilities) code else NA * code, verdict_levels)
}

bin_region <- function(fit, rows) {
  if (!is_whole_domain(fit$layers)) first_region(fit$layers, rows)
}

#' @return A list of `estimate`, `lower` and `upper` for each slot.
#' @noRd
slot_limits <- function(fit) {
  bins <- slot_bins(fit)
  limits <- limits_at(fit$table, bins$bin)
  lone <- which(bins$lone)
  beside <- ifelse(is.na(bins$bin[lone + 1]), lone - 1, lone + 1)
  limits$estimate[lone] <- limits$estimate[beside]
  limits
}

bin_limits <- function(fit, rows) {
  score <- read_numbers(rows, fit$columns$estimate)
  region <- bin_region(fit, rows)
  slot <- score_slots(fit, score, region)
  limits <- limits_at(slot_limits(fit), slot)
  if (anyNA(slot)) {
    limits[c("missing", "outside")] <- list(is.na(score), is.na(slot))
  }
  limits$regions <- region_names(fit$layers)
  limits$region <- region
  limits
}

bin_headline <- function(fit) {
  table <- fit$table
  reach <- pmax(table$upper - table$estimate, table$estimate - table$lower)
  verdicts <- tabulate(table$verdict, 3) * if (fit$probabilities) 1L else NA
  c(
    list(
      n_bins = nrow(table),
      epsilon = if (all(is.na(reach))) 1 else max(reach, na.rm = TRUE),
      mean_width = sum(table$n * (table$upper - table$lower)) / sum(table$n),
      n_calibrated = verdicts[[1]],
      n_undecided = verdicts[[2]],
      n_miscalibrated = verdicts[[3]],
      n_on_edge = fit$n_on_edge,
      n_outside = fit$n - fit$n_split - sum(fit$tally$n),
      n_split = fit$n_split
    ),
    fit[intersect("n_effective", names(fit))]
  )
}
