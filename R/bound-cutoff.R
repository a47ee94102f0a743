# The cutoff of a set of labels, or of an interval: an order statistic.

#' The highest cutoff that passes in each cell
#'
#' A row is missed where its score is below the cutoff. The misses only grow
#' with the cutoff, so trying several costs nothing.
#' @param cell An integer vector: each row's cell, of `size`.
#' @param choices A list of `alpha` and `method`.
#' @return A data frame of `n`, the `total` missed, `cutoff`, `error` and
#'   `units`.
#' @noRd
highest_cutoffs <- function(source, score, cell, size, choices, level) {
  metric <- metric_named("error")
  count_misses <- function(cutoff) {
    missed <- score < cutoff[cell]
    if (is_counted(source)) {
      counts <- tally_events(cell, size, missed, source$counts)
      return(new_tally(counts$n, counts$events, metric))
    }
    tally_values(
      source,
      list(num = missed, den = 1, among = 1),
      cell,
      size,
      metric
    )
  }
  # On plain rows the number of misses is all that a test needs.
  counts <- if (is_counted(source)) source$counts
  of_rank <- function(rank) {
    cpp_scores_of_rank(cell, score, counts, as.double(rank), thread_count())
  }
  rows <- cpp_tally_codes(cell, size, counts)
  cutoff <- of_rank(last_passing(rows, function(rank) {
    tally <- if (is_counted(source)) {
      new_tally(rows, pmax(rank - 1, 0), metric)
    } else {
      count_misses(of_rank(rank))
    }
    cutoff_passes(source, tally, choices, level)
  }))
  tally <- count_misses(cutoff)
  found <- describe_tally(tally)
  vctrs::data_frame(
    n = tally$n,
    total = tally$total,
    cutoff = cutoff,
    error = found$estimate,
    units = found$units
  )
}

cutoff_passes <- function(source, tally, choices, level) {
  if (choices$method == "conformal") {
    return(tally$total + 1 <= signif(choices$alpha * (tally$n + 1), 15))
  }
  bound_p_values(bound_of(source), tally, choices$alpha) <= level
}

#' @param found A data frame from [highest_cutoffs()].
#' @return The columns that end a table of sets or of intervals.
#' @noRd
cutoff_columns <- function(found, choices) {
  certified <- is.finite(found$cutoff)
  vctrs::df_list(
    found["error"],
    error_upper = if (choices$method == "exact") {
      choices$alpha * certified
    } else {
      NA_real_
    },
    status = new_factor(2L - certified, status_levels[1:3]),
    found["units"],
    !!!choices[c("alpha", "delta", "method", "guarantee")],
    on_target = replace(found$error <= choices$alpha, !certified, NA)
  )
}
