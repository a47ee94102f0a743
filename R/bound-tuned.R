# Approximate limits that borrow from a judge, whose weight is tuned on the
# labels (Angelopoulos, Duchi and Zrnic's PPI++). The bound is from
# bound_with_judge(), with a tally of `residuals` for each weight, and one of
# the judge's `mistakes`.

#' @export
bound_traits.vouch_tuned_bound <- function(bound) {
  new_traits("approximate", plans = FALSE)
}

#' @export
bound_summary.vouch_tuned_bound <- function(bound, tally, level) {
  found <- bound_summary(bound_named("approximate"), tally, level)
  alone <- found[c("lower", "upper")]
  options <- Map(
    judged_estimates,
    bound$residuals,
    list(bound$verdicts),
    tuned_lambdas
  )
  tuned <- stack_frames(lapply(
    seq_along(tally$n),
    tuned_cell,
    options,
    bound,
    level
  ))
  found[c("lower", "upper")] <- where_judge_serves(bound, tuned, alone)
  with_judge_worth(found, tuned, alone, bound)
}

#' @export
bound_std_errors.vouch_tuned_bound <- function(bound, tally, found) {
  bound_std_errors.vouch_judged_bound(bound, tally, found)
}

#' @param cell The number of a region.
#' @param options A data frame from [judged_estimates()] for each weight.
#' @return A data frame of one row: its `estimate`, `std_error`, `lower` and
#'   `upper`, which are `NA` where the judge is no help.
#' @noRd
tuned_cell <- function(cell, options, bound, level) {
  verdict <- unit_means(slice_tally(bound$verdicts, cell))
  pick <- which.min(vapply(options, function(x) x$std_error[[cell]], 0))
  if (!isTRUE(tuned_lambdas[pick] > 0) || verdict$units < 2) {
    return(vctrs::data_frame(
      estimate = NA_real_,
      std_error = NA_real_,
      lower = NA_real_,
      upper = NA_real_
    ))
  }
  best <- c(
    options[[pick]][cell, ],
    lambda = tuned_lambdas[[pick]],
    residuals = list(slice_tally(bound$residuals[[pick]], cell))
  )
  labelled <- labelled_margins(best, verdict, unseen_part(bound, cell), level)
  if (is_clustered_tally(best$residuals)) {
    df <- describe_tally(best$residuals)$units - 1
    labelled <- labelled * stats::qt(level, max(df, 1)) / stats::qnorm(level)
  }
  margins <- sqrt(labelled^2 + stats::qnorm(level)^2 * best$borrowed)
  limits <- best$estimate + c(-1, 1) * margins
  limits <- pmin(pmax(limits, bound$range[[1]]), bound$range[[2]])
  vctrs::data_frame(
    !!!best[c("estimate", "std_error")],
    lower = limits[[1]],
    upper = limits[[2]]
  )
}

#' @inheritParams tuned_cell
#' @return What an unseen mistake of the judge's counts for. It is one row, and
#'   nears a whole cluster where its mistakes amount to few whole ones.
#' @noRd
unseen_part <- function(bound, cell) {
  truths <- slice_tally(bound$residuals[[1]], cell)
  mistakes <- slice_tally(bound$mistakes, cell)$histogram
  size <- unseen_size(truths)
  ends <- c(truths$low[[1]], truths$high[[1]])
  whole <- size * min(abs(diff(ends)), max(abs(ends)))
  # Stray slips say nothing of a cluster that is judged wrongly throughout.
  erred <- sum((mistakes$num / whole)^2 * (mistakes[["count"]] %||% 1))
  row <- if (is_clustered_tally(truths)) 1 / rows_a_unit(truths) else 1
  size * (row + (1 - row) / 2^erred)
}

#' The two margins that the labelled units leave
#'
#' They allow for one unseen unit on which the judge is as wrong as can be.
#' @param best The chosen weight's list in [tuned_cell()].
#' @param verdict A list from [unit_means()], of the unlabelled units.
#' @param size The rows that such a unit counts for.
#' @noRd
labelled_margins <- function(best, verdict, size, level) {
  tally <- best$residuals
  ends <- vapply(
    tally[c("low", "high")],
    function(x) x[[1]] - best$estimate * x[[2]],
    0
  )
  mean <- -best$lambda * (verdict$num - best$estimate * verdict$den)
  worst <- (size * (ends - best$lambda * rev(ends)) - mean) / best$den
  histogram <- centred_units(tally, best$estimate)
  histogram$num <- histogram$num / best$den
  units <- new_tally(
    tally$n,
    0,
    list(low = c(worst[[1]], 1), high = c(worst[[2]], 1)),
    histogram
  )
  abs(unlist(
    bound_limits(bound_named("approximate"), units, level),
    use.names = FALSE
  ))
}
