# The two ways to search along a sweep: by bisection, where a test that fails
# goes on failing; and else by chains of tests along a fixed grid.

#' @return The sweep, with the `ladder` of scores that a threshold may stand at:
#'   a list of each cell's in turn, rising, and of their number, its `size`.
#' @noRd
with_ladder <- function(sweep) {
  patterns <- 2^length(sweep$cut$flags)
  sweep$ladder <- if (patterns == 1) {
    sweep$ranked
  } else {
    cpp_distinct_scores(sweep$ranked, patterns)
  }
  sweep
}

#' @param rank Whole numbers, for the cells in turn.
#' @return Their scores of those ranks, and infinite ones beyond.
#' @noRd
score_at <- function(ladder, rank) {
  size <- ladder$size
  score <- ladder$score[pmax(cumsum(size) - size + rank, 1)]
  as.vector(ifelse(rank < 1, -Inf, ifelse(rank > size, Inf, score)))
}


#' The score in each cell at which a test stops passing
#'
#' It passes on one side of an order statistic, so trying many costs nothing.
#' @param sweep A list from [with_ladder()].
#' @param passes A function of a threshold for each cell, which gives a logical
#'   vector.
#' @param high A flag: is it the high thresholds that pass?
#' @return If so, the lowest that passes, and else the lowest that fails. It is
#'   `NA` where none passes.
#' @noRd
furthest_passing <- function(sweep, passes, high) {
  size <- sweep$ladder$size
  # Step 1 is the safest threshold, and each further one is a score away.
  rank <- function(step) if (high) size + 1 - step else step - 1
  steps <- last_passing(size + 1, function(step) {
    passes(score_at(sweep$ladder, rank(step)))
  })
  replace(score_at(sweep$ladder, rank(steps) + !high), steps == 0, NA)
}

#' @param at A double vector of thresholds, for the cells in turn.
#' @inheritParams bound_p_values
#' @return A data frame with a row for each: the columns of [count_summary()],
#'   and the `p_value` of the metric's missing its target.
#' @noRd
test_thresholds <- function(sweep, metric, at, target, at_most = TRUE) {
  bound <- bound_of(sweep$source, metric)
  over_thresholds(sweep, metric, at, function(tally) {
    vctrs::data_frame(
      count_summary(tally),
      p_value = bound_p_values(bound, tally, target, at_most)
    )
  })
}

#' Test along a grid, in a chain for each of some scopes
#'
#' @param p_values,shares Matrices with a column for each scope, and a row for
#'   each threshold in the order of testing. The shares of `delta` are to scale.
#' @return A logical matrix: the tests that pass.
#' @noRd
pass_along <- function(p_values, shares, delta) {
  chain <- as.vector(col(p_values))
  array(test_in_chains(p_values, chain, shares, delta), dim(p_values))
}
