# Limits on the largest gap between two independent samples' shares. Each gap is
# a difference of two rates, bounded by a staircase of exact limits.

#' @param shift A list from [count_shift()].
#' @return The most gaps that could be found to be beyond the tolerance. Each
#'   decile has two, and missing values one. The categories are not known
#'   beforehand, but only those that hold more than the tolerance are tested;
#'   and the new ones together are one more.
#' @noRd
most_gaps <- function(shift, tolerance) {
  if (shift$categories) 1 / tolerance + 1 else 2 * 9 + 1
}

#' @param levels A list from [shift_levels()].
#' @inheritParams most_gaps
#' @return A data frame with a row for each period.
#' @noRd
measure_shift <- function(shift, levels, tolerance) {
  shown <- shift$shown
  stack_frames(lapply(seq_along(shown$n), function(period) {
    seen <- one_period(shown, period)
    gaps <- abs(seen$new / seen$n - seen$old / seen$m)
    top <- which.max(round(gaps, 12))
    largest <- replace(
      seen,
      c("new", "old"),
      list(seen$new[top], seen$old[top])
    )
    tested <- one_period(shift$tested, period)
    beyond <- function(x) {
      lower_gap(x, levels$beyond, if (shift$categories) tolerance)
    }
    # A category that neither sample shows has limits too.
    if (shift$categories) {
      tested[c("new", "old")] <- lapply(tested[c("new", "old")], c, 0)
    }
    vctrs::data_frame(
      n = seen$n,
      estimate = gaps[[top]],
      lower = min(beyond(tested), beyond(largest)),
      upper = upper_gap(
        tested,
        levels$within,
        upper_gap(largest, levels$within)
      ),
      psi = stability_index(one_period(shift$bins, period)),
      where = shown$where[[top]],
      share = largest$new / seen$n,
      reference_share = largest$old / seen$m
    )
  }))
}

#' @param shares A list from [new_shares()].
#' @noRd
one_period <- function(shares, period) {
  new_shares(shares$new[, period], shares$old, shares$n[[period]], shares$m)
}

#' @param shares A list from [one_period()].
#' @return A list of the same gaps each way: the counts `k` of `n` rows, less
#'   the counts `j` of `m`.
#' @noRd
both_ways <- function(shares) {
  pairs <- vctrs::vec_unique(vctrs::data_frame(!!!shares[c("new", "old")]))
  list(
    list(k = pairs$new, n = shares$n, j = pairs$old, m = shares$m),
    list(k = pairs$old, n = shares$m, j = pairs$new, m = shares$n)
  )
}

#' @param gaps A list from [both_ways()].
#' @param at The numbers of some of them.
#' @param steps A list from [level_pairs()].
#' @return Each one's furthest limit at any pair of levels.
#' @noRd
gap_limits <- function(gaps, at, steps, upper) {
  limits <- function(k, n, levels, upper) {
    lapply(levels, cpp_exact_limit, k = k, n = rep(n, length(k)), upper = upper)
  }
  each <- Map(
    `-`,
    limits(gaps$k[at], gaps$n, steps$first, upper),
    limits(gaps$j[at], gaps$m, steps$second, !upper)
  )
  do.call(if (upper) pmax else pmin, each)
}

gap_steps <- function(gaps, level) {
  level_pairs(level, sqrt(gaps$n / max(gaps$m, 1)))
}

#' @inheritParams both_ways
#' @param highest A number that the result is to be at least.
#' @return The highest upper limit of any gap, either way.
#' @noRd
upper_gap <- function(shares, level, highest = 0) {
  for (gaps in both_ways(shares)) {
    steps <- gap_steps(gaps, level)
    # The least levels give a limit beyond every pair's, and are quick to try.
    most <- gap_limits(gaps, seq_along(gaps$k), lapply(steps, min), TRUE)
    for (at in order(-most)) {
      if (most[[at]] <= highest) {
        break
      }
      highest <- max(highest, gap_limits(gaps, at, steps, TRUE))
    }
  }
  highest
}

#' @inheritParams both_ways
#' @param least For categories, the share that one must hold to be tested. One
#'   of its rows is then left out, since that row showed the category to exist.
#' @return A lower limit of the largest gap, from the likeliest one each way.
#' @noRd
lower_gap <- function(shares, level, least = NULL) {
  each <- lapply(both_ways(shares), function(gaps) {
    open <- gaps$k >= (least %||% 0) * gaps$n &
      gaps$k / gaps$n > gaps$j / gaps$m
    at <- which(open)
    if (length(at) == 0) {
      return(NULL)
    }
    if (!is.null(least)) {
      gaps[c("k", "n")] <- list(gaps$k - 1, gaps$n - 1)
    }
    steps <- gap_steps(gaps, level)
    # No limit is above that of any one pair of levels.
    middle <- lapply(steps, `[`, ceiling(length(steps$first) / 2))
    most <- gap_limits(gaps, at, middle, FALSE)
    if (any(most > 0)) {
      gap_limits(gaps, at[[which.max(most)]], steps, FALSE)
    }
  })
  max(0, unlist(each))
}

#' @param bins A list from [one_period()].
#' @return The population stability index.
#' @noRd
stability_index <- function(bins) {
  used <- bins$new + bins$old > 0
  new <- pmax(bins$new[used], 0.5) / bins$n
  old <- pmax(bins$old[used], 0.5) / bins$m
  sum((new - old) * log(new / old))
}
