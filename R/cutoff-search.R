# Which cutoffs can be certified: a chain of tests in each region.

most_cutoff_cells <- 3e7

# From the highest down to one that answers every row.
cutoff_grid <- function(outcome) {
  lowest <- if (is.null(outcome$columns$confidence)) {
    min(outcome$threshold, 1 - outcome$threshold)
  } else {
    0
  }
  grid <- c(0.9999, 0.9995, 999:991 / 1000, 198:0 / 200)
  grid[seq_len(match(TRUE, grid <= lowest))]
}

#' Count and test a rate in each region at each cutoff
#'
#' @param grid A falling double vector.
#' @return A list: the `cutoff` grid, and matrices with a row for each cutoff
#'   and a column for each region: the `n` answered, those `among` which the
#'   rate is, the `errors`, the `error` rate, and the `p_value` of its being
#'   above `alpha`.
#' @noRd
cutoff_curve <- function(sweep, grid, metric, choices) {
  regions <- length(sweep$rows)
  if (length(grid) * regions > most_cutoff_cells) {
    refuse_size(
      length(grid) * regions,
      most_cutoff_cells,
      "cutoffs over all the regions",
      "Use fewer regions."
    )
  }
  at <- rep(c(-utils::head(grid, -1), Inf), each = regions)
  answered <- quote(1 - withheld)
  rate <- metric_where(metric, answered, choices$target)
  found <- test_thresholds(sweep, rate, at, choices$alpha)
  rows <- if (identical(rate$among, answered)) {
    found$n
  } else {
    rows_up_to(sweep, at)
  }
  each <- list(
    n = rows,
    among = found$n,
    errors = found$total,
    error = found$estimate,
    p_value = found$p_value
  )
  c(list(cutoff = grid), lapply(each, matrix, ncol = regions, byrow = TRUE))
}

#' @return For each region, the place in the grid of its cutoff, or `NA`.
#' @noRd
lowest_certified <- function(curve, units, metric, choices, independent) {
  # A rate among the events, or the others, only rises as more are answered.
  rising <- choices$target == "coverage" || "event" %in% all.vars(metric$among)
  starts <- c(0.6, 0.7, 0.8, 0.9, 0.95, 0.99, if (choices$alpha < 0.02) 0.999)
  is_start <- if (rising) {
    seq_along(curve$cutoff) == 1
  } else {
    curve$cutoff %in% starts
  }
  if (!any(is_start)) {
    is_start[[1]] <- TRUE
  }
  shares <- outer(is_start, hopeful_regions(units, choices, independent))
  passed <- pass_along(curve$p_value, shares, choices$delta)
  passed <- which(passed & curve$n > 0, arr.ind = TRUE)
  place <- rep(NA_integer_, length(units))
  place[passed[, 2]] <- passed[, 1]
  place
}

# Regions too small ever to pass get no share. Their sizes may decide that only
# where they share no unit: else one's size tells of another's errors.
hopeful_regions <- function(units, choices, independent) {
  level <- level_of_a_row(choices$delta, sum(units > 0))
  hopeful <- units * log1p(-choices$alpha) <= log(level) | !independent
  if (any(hopeful)) hopeful else units == max(units)
}
