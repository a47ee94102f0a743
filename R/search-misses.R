# The cutoff of a set of labels, or of an interval: an order statistic.

missed_metric <- function() {
  with_metric_roles(metric_named("error"), list(wrong = quote(missed)))
}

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
  metric <- missed_metric()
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

#' The cells that would fail even if nothing were missed
#'
#' @inheritParams least_reach
#' @inheritParams cutoff_columns
#' @return `NULL` if there are none. Else a data frame of each such `cell`; the
#'   fewest units that it `needed`, if they are like those that it has; and on
#'   plain rows, the reach that the `conformal` method would give it.
#' @noRd
too_small_cells <- function(sweep, found, choices) {
  if (all(is.finite(found$reach))) {
    return(NULL)
  }
  level <- level_of_a_row(choices$delta, length(sweep$rows))
  needed <- if (choices$method == "conformal") {
    rep(ceiling(signif(1 / choices$alpha, 15)) - 1, nrow(found))
  } else {
    over_thresholds(sweep, missed_metric(), found$reach + Inf, function(tally) {
      bound <- bound_of(sweep$source)
      vctrs::data_frame(
        needed = units_for_no_errors(bound, tally, choices$alpha, level)
      )
    })$needed
  }
  conformal <- if (choices$method == "exact" && is_counted(sweep$source)) {
    least_reach(sweep, replace(choices, "method", "conformal"))$reach
  }
  cells <- vctrs::data_frame(
    cell = seq_along(needed),
    needed = needed,
    conformal = conformal %||% NA_real_
  )
  cells[found$reach == Inf & !(needed <= found$units) %in% TRUE, ]
}

#' @param tally A list from [new_tally()], of a share with no errors.
#' @return For each cell, the fewest units like its own that would prove the
#'   share to be at most `alpha`. Only exact limits have such a number.
#' @noRd
units_for_no_errors <- function(bound, tally, alpha, level) {
  if (bound$name != "exact") {
    return(rep(NA_real_, length(tally$n)))
  }
  size <- sum_part(as_histogram(tally), "den") / describe_tally(tally)$units
  # Each unit multiplies the p-value by the same factor.
  odds <- alpha / (1 - alpha) * (size %|% tally$scale) / tally$scale
  ceiling(-log(level) / log1p(odds))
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
