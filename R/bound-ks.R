# Limits on the largest gap between two classes' distributions of scores. The
# estimate is the largest of many gaps, so the lower limit must allow for all of
# them at once. The upper limit need allow only for the one that is truly
# largest.

check_plain_for_ks <- function(plain) {
  if (!plain) {
    refuse_combination(
      "`ks`",
      "rows that are clustered, weighted, censored or drawn by a design",
      "Its estimate is too high by an amount that only plain rows bound. Use
       `gini` or `auc`."
    )
  }
}

has_ks <- function(fit) {
  "ks" %in% names(known_of(fit[["specs"]]))
}

#' @export
bound_traits.vouch_ks_bound <- function(bound) {
  new_traits("finite-sample", plans = FALSE)
}

#' @export
bound_limits.vouch_ks_bound <- function(bound, tally, level) {
  fewer <- round(tally$n * tally$rarer)
  more <- tally$n - fewer
  # How far a class's cumulative shares may stray one way (Massart's
  # inequality).
  stray <- function(n, level) sqrt(-log(pmin(level, 0.5)) / (2 * n))
  known <- which(!is.na(tally$estimate))
  below <- vapply(
    known,
    function(i) {
      steps <- level_pairs(level_of_a_side(level), sqrt(fewer[[i]] / more[[i]]))
      max(stray(fewer[[i]], steps$first) + stray(more[[i]], steps$second))
    },
    0
  )
  # Hoeffding's inequality, for the difference of two means.
  above <- sqrt(-log(level) * (1 / fewer + 1 / more) / 2)[known]
  none <- numeric(length(fewer))
  list(
    lower = replace(none, known, pmax(tally$estimate[known] - below, 0)),
    upper = replace(none + 1, known, pmin(tally$estimate[known] + above, 1))
  )
}
