# The cutoff of a set of labels, or of an interval: an order statistic.

#' The least reach that misses few enough rows, in each cell
#'
#' @param sweep A list from [new_sweep()], whose rows are `missed` above a
#'   threshold.
#' @param choices A list of `alpha`, `delta` and `method`.
#' @return A data frame of the `reach`, which is infinite where none passes; and
#'   of the `n`, the `total` missed, their share `estimate` and the `units`
#'   there.
#' @noRd
least_reach <- function(sweep, choices) {
  metric <- with_metric_roles(
    metric_named("error"),
    list(wrong = quote(missed))
  )
  level <- level_of_a_row(choices$delta, length(sweep$rows))
  passes <- function(at) {
    if (choices$method != "conformal") {
      return(test_thresholds(sweep, metric, at, choices$alpha)$p_value <= level)
    }
    found <- over_thresholds(sweep, metric, at, count_summary)
    found$total + 1 <= signif(choices$alpha * (found$n + 1), 15)
  }
  reach <- furthest_passing(with_ladder(sweep), passes, high = TRUE) %|% Inf
  vctrs::data_frame(
    reach = reach,
    over_thresholds(sweep, metric, reach, count_summary)
  )
}

#' @param found A data frame from [least_reach()].
#' @return The columns that end a table of sets or of intervals.
#' @noRd
cutoff_columns <- function(found, choices) {
  certified <- is.finite(found$reach)
  vctrs::df_list(
    error = found$estimate,
    error_upper = if (choices$method != "conformal") {
      choices$alpha * certified
    } else {
      NA_real_
    },
    status = new_factor(2L - certified, status_levels[1:3]),
    found["units"],
    !!!choices[c("alpha", "delta", "method", "guarantee")],
    on_target = replace(found$estimate <= choices$alpha, !certified, NA)
  )
}
