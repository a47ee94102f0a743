# A bound turns a tally into limits. Everywhere, `level` is the chance that one
# limit fails.

#' @param name A string: the bound that has methods for `vouch_<name>_bound`.
#' @param ... Whatever else that bound needs, by name.
#' @noRd
bound_named <- function(name, ...) {
  structure(
    list(name = name, ...),
    class = c(paste0("vouch_", name, "_bound"), "vouch_bound")
  )
}

#' @param tally A list from [new_tally()].
#' @return A list of `lower` and `upper`, with a value for each cell.
#' @noRd
bound_limits <- function(bound, tally, level) {
  UseMethod("bound_limits")
}

#' @param at_most A flag: is the target an upper one?
#' @return For each cell, the p-value of its missing the target.
#' @noRd
bound_p_values <- function(bound, tally, target, at_most = TRUE) {
  UseMethod("bound_p_values")
}

#' @param found A data frame from [bound_summary()], at any level.
#' @return A data frame from [new_std_errors()], for the estimates that were
#'   found.
#' @noRd
bound_std_errors <- function(bound, tally, found) {
  UseMethod("bound_std_errors")
}

#' @return A list of a `tally` and an upper `target` that is missed just where
#'   the given one is.
#' @noRd
as_upper_target <- function(tally, target, at_most) {
  if (at_most) {
    return(list(tally = tally, target = target))
  }
  if (is_count_tally(tally)) {
    tally$total <- tally$n - tally$total
    return(list(tally = tally, target = 1 - target))
  }
  tally$histogram$num <- -tally$histogram$num
  tally[c("low", "high")] <- lapply(tally[c("high", "low")], `*`, c(-1, 1))
  if (!is.null(tally$unseen)) {
    tally$unseen <- lapply(tally$unseen, function(ends) -rev(ends))
  }
  list(tally = tally, target = -target)
}

#' @return For each cell, the units that would put a limit past `target` four
#'   times in five, if the cell's estimate is the truth.
#' @noRd
bound_needed <- function(bound, tally, target, level) {
  UseMethod("bound_needed")
}

#' @return A list from [new_traits()].
#' @noRd
bound_traits <- function(bound) {
  UseMethod("bound_traits")
}

#' @return A data frame with a row for each cell: the columns of
#'   [count_summary()], `lower` and `upper`, and any of the bound's own.
#' @noRd
bound_summary <- function(bound, tally, level) {
  UseMethod("bound_summary")
}

# The kinds of promise that hold for the sample in hand.
proved_guarantees <- c("finite-sample", "anytime")

#' @param guarantee A string: the kind of promise.
#' @param joint A flag: do the two limits together fail with no more chance than
#'   one does?
#' @param plans A flag: has it a method for [bound_needed()]?
#' @noRd
new_traits <- function(guarantee, joint = FALSE, plans = TRUE) {
  list(guarantee = guarantee, joint = joint, plans = plans)
}

#' @export
bound_summary.vouch_bound <- function(bound, tally, level) {
  limits <- bound_limits(bound, tally, level)
  if (isTRUE(tally$root)) {
    limits <- lapply(limits, function(x) sqrt(pmax(x, 0)))
  }
  # A statistic's estimate is not the mean of the units that bound it.
  vctrs::data_frame(
    count_summary(tally),
    lower = pmin(limits$lower, tally$estimate %||% Inf, na.rm = TRUE),
    upper = pmax(limits$upper, tally$estimate %||% -Inf, na.rm = TRUE)
  )
}

#' @return A data frame of each cell's `n`, `total`, `estimate` and `units`.
#' @noRd
count_summary <- function(tally) {
  vctrs::new_data_frame(c(
    tally[c("n", "total")],
    describe_tally(tally)[c("estimate", "units")]
  ))
}

#' @param bound A list from [bound_of()].
#' @param own The bound's promise in each cell, if that varies.
#' @return The weaker of the bound's promise and the rows'.
#' @noRd
guarantee_of <- function(bound, own = NULL) {
  if (isTRUE(bound$unproved) || isTRUE(bound$inner$unproved)) {
    "approximate"
  } else {
    own %||% bound_traits(bound)$guarantee
  }
}
