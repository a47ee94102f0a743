# What a guide tells the search for a threshold.

#' @param guide A list from [read_scored_rows()].
#' @param chained A flag: is any requirement tested along a grid?
#' @return A list of the `guide`'s sweep, if it is used, and any `guide_note`.
#' @noRd
threshold_guide <- function(guide, sweep, chained) {
  if (!chained) {
    return(list(guide_note = idle_guide_note))
  }
  own <- sweep_again(sweep, guide)
  # Its errors are those of flagging as many rows as it has events.
  events <- own$values$event + 0
  rows <- own$source$counts %||% rep(1, length(events))
  sorted <- order(own$score)
  others <- match(TRUE, cumsum(rows[sorted]) >= sum(rows * (1 - events)))
  errors <- function(sweep) {
    flag <- sweep$score > own$score[[sorted[[others]]]]
    sweep$outcome <- with_roles(sweep$outcome, flag = flag)
    tally_whole(sweep, metric_named("error"))
  }
  weighed <- weigh_guide(errors(own), errors(sweep))
  list(guide = if (weighed$usable) own, guide_note = weighed$note)
}

# A region with fewer has no say in where a chain starts.
fewest_guide_rows <- 20

#' @param p_values A double vector: a guide's, in the order of testing.
#' @param usual The shares that a chain has without a guide.
#' @return Shares that add up to 1.
#' @noRd
surest_start <- function(p_values, usual) {
  best <- which(p_values == min(p_values, 1, na.rm = TRUE))
  if (length(best) %in% c(0, length(usual))) {
    return(usual / sum(usual))
  }
  tabulate(best[[1]], length(usual))
}
