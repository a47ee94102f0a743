#' The table of a fit that certifies error rates
#'
#' @param layers A list of layers.
#' @param bounds A list of vectors with a value for each region and metric: `n`,
#'   `errors`, `lower`, `upper`, and optionally `error`, `status`, `n_needed`.
#' @param choices A list of `alpha`, `delta`, `method`, `guarantee` and `metric`.
#' @param ... The method's own columns.
#' @param later A named list of the columns that were added after those.
#' @noRd
region_table <- function(layers, bounds, choices, ..., later = NULL) {
  status <- bounds[["status"]] %||% status_within(bounds, most = choices$alpha)
  table <- vctrs::df_list(
    n = bounds[["n"]],
    errors = bounds$errors,
    error = bounds[["error"]] %||% rate_of(bounds$errors, bounds[["n"]]),
    error_lower = bounds$lower,
    error_upper = bounds$upper,
    status = factor(status, status_levels[1:3]),
    n_needed = bounds[["n_needed"]] %||% NA_real_,
    !!!choices[c("alpha", "delta", "method", "guarantee")],
    ...,
    !!!later,
    .size = length(bounds[["n"]])
  )
  region <- rep(seq_along(region_names(layers)), each = length(choices$metric))
  with_region_columns(table, layers, region, names(later))
}

#' @param totals A data frame from [tally_regions()].
#' @param each The rows of the table for each region.
#' @return A list of the columns `events` and `flagged`, where there are two
#'   labels or an event.
#' @noRd
total_columns <- function(totals, labels, each = 1) {
  if (length(labels$levels) == 2 || !is.na(labels$event)) {
    known <- if (is.na(labels$event)) NA else 1
    lapply(totals[c("events", "flagged")], function(x) {
      rep(known * x, each = each)
    })
  }
}

#' @param needed,units,rows Double vectors: the units needed, and the units and
#'   the rows that each region has now.
#' @return The rows that would hold the units needed.
#' @noRd
rows_for_units <- function(needed, units, rows) {
  ratio <- ifelse(units > 0, rows / units, NA)
  as.double(ceiling(signif(needed * ratio, 15)))
}

#' @param tally A list from [new_tally()].
#' @param bound A list from [bound_named()].
#' @return A data frame for [region_table()], with `units` too.
#' @noRd
bound_error_rates <- function(tally, bound, alpha, level) {
  limits <- bound_limits(bound, tally, level)
  open <- limits$lower <= alpha & limits$upper > alpha
  vctrs::data_frame(
    !!!error_counts(tally),
    !!!limits,
    n_needed = needed_where(open, bound, tally, alpha, level)
  )
}

error_counts <- function(tally) {
  found <- describe_tally(tally)
  list(
    n = tally$n,
    errors = tally$total,
    error = found$estimate,
    units = found$units
  )
}

#' @param counts A list of `errors` and `n`.
#' @param total The number of rows in all.
#' @noRd
conformal_bounds <- function(counts, total, alpha) {
  answered <- cpp_conformal_answers(counts$errors, counts[["n"]], total, alpha)
  vctrs::data_frame(
    !!!counts,
    lower = NA_real_,
    upper = NA_real_,
    status = ifelse(answered, "trusted", "undecided")
  )
}
