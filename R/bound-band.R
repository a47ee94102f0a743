# Limits along a curve. The bound holds the `inner` bound of one point, and the
# number of `points`; its `level` is that of the whole curve.

#' @param bound A list from [bound_of()].
#' @param points The number of thresholds, or `Inf` if the rows chose them.
#' @param most The most rows for which the curve is given a band that holds at
#'   every threshold. Only a distribution function may have one.
#' @noRd
along_curve <- function(bound, points, most = 0) {
  bound_named("band", inner = bound, points = points, most = most)
}

#' @export
bound_limits.vouch_band_bound <- function(bound, tally, level) {
  each <- level_of_a_row(level, bound$points)
  if (bound$most == 0) {
    return(bound_limits(bound$inner, tally, each))
  }
  limits <- list(lower = numeric(length(tally$n)), upper = 1 + 0 * tally$n)
  for (cells in vctrs::vec_group_loc(tally$n)$loc) {
    n <- tally$n[[cells[[1]]]]
    local <- max(each, if (n <= bound$most) cpp_band_level(n, level))
    found <- bound_limits(bound$inner, slice_tally(tally, cells), local)
    limits$lower[cells] <- found$lower
    limits$upper[cells] <- found$upper
  }
  limits
}

#' @param name A string: a metric of flags.
#' @param curves The number of curves. A band's level takes time to find, so
#'   with more of them, fewer rows get one.
#' @return The `most` of [along_curve()].
#' @noRd
most_band_rows <- function(name, source, curves) {
  metric <- priced_metric(name, 0.5)
  source <- source_for(source, metric)
  plain <- is_counted(source) && bound_of(source)$name == "exact"
  if (plain && metric$binary && metric_trend(name)$always) {
    1e4 / curves^(2 / 3)
  } else {
    0
  }
}
