# Every division of `delta` that R makes is here, so that each can be read
# beside the others. `tools/mutate.R` shows that a test pins each one.

#' @param cells A number: the rows of a table.
#' @return The level at which each side of the table holds for all its rows.
#' @noRd
level_of_a_row <- function(delta, cells) {
  delta / cells
}

#' @param adjust A string: what `delta` protects.
#' @param regions,claims Numbers: the regions that are still to be trusted, and
#'   the claims in each.
#' @return The level of each limit. A region is trusted only if all its claims
#'   pass, so to protect regions those need no shares (Berger).
#' @noRd
level_of_a_check <- function(delta, adjust, regions, claims) {
  switch(
    adjust,
    all = level_of_a_row(delta, regions * claims),
    regions = level_of_a_row(delta, regions),
    none = delta
  )
}

#' @param curves A number: the curves of one region.
#' @return The level of each, where there are no targets.
#' @noRd
level_of_a_curve <- function(delta, adjust, regions, curves) {
  switch(
    adjust,
    all = level_of_a_row(delta, regions * curves),
    regions = level_of_a_row(delta, curves),
    none = delta
  )
}

#' @param models,regions Numbers.
#' @return The level of each limit on two models' difference. Only the true
#'   best's own comparisons can lose it, or crown another (Hsu).
#' @noRd
level_of_a_rival <- function(delta, models, regions) {
  level_of_a_row(delta, (models - 1) * regions)
}

level_of_a_side <- function(level) {
  level / 2
}

#' @param bound A list from [bound_named()].
#' @return The level at which both sides hold together, for all the rows.
#' @noRd
level_of_an_interval <- function(delta, cells, bound = bound_named("exact")) {
  level <- level_of_a_row(delta, cells)
  if (bound_traits(bound)$joint) level else level_of_a_side(level)
}

#' @param limits The number of limits that one limit is put together from.
#' @noRd
level_of_a_part <- function(level, limits) {
  level / limits
}

#' @param dealings An odd number.
#' @return The level of each, at which their median limit fails with a chance of
#'   `level`.
#' @noRd
level_of_a_dealing <- function(level, dealings) {
  share <- ceiling(dealings / 2) / dealings
  share * level
}

#' @return A list: the levels of the limit from the `labels` alone, and of the
#'   test that the `judge` lowers it by.
#' @noRd
judge_levels <- function(level) {
  list(labels = 0.6 * level, judge = 0.4 * level)
}

#' @param regions,labels,cutoffs Numbers of each.
#' @return The level of a finding about one answer, at a cutoff that the same
#'   rows chose.
#' @noRd
level_of_an_answer <- function(delta, regions, labels, cutoffs) {
  level_of_a_row(delta, regions * labels * cutoffs)
}

#' @param slices A number of slices.
#' @return A list: the levels of each limit of a `slice`, and of each `overall`;
#'   and of each `finding`, since those have a `delta` of their own.
#' @noRd
scan_levels <- function(delta, slices) {
  list(
    slice = 0.4 * delta / slices,
    overall = 0.1 * delta,
    finding = level_of_a_side(level_of_a_row(delta, slices))
  )
}

#' @inheritParams level_of_a_check
#' @return A list: the levels of each limit of a `site`; of a `new` one, which
#'   may miss by any of its metrics, and of the average; and of the upper limit
#'   of their `spread`.
#' @noRd
pooled_levels <- function(delta, adjust, regions, claims) {
  list(
    site = level_of_a_check(delta, adjust, regions, claims),
    new = if (adjust == "none") delta else level_of_a_row(delta, claims),
    spread = delta
  )
}

#' @param comparisons A number: the features times the periods.
#' @param gaps A number: the most gaps of one feature that could be found to be
#'   beyond the tolerance.
#' @return A list of the levels of each gap's limits. A feature is `within` only
#'   if its largest true gap is, but it is `beyond` if any one is, either way.
#' @noRd
shift_levels <- function(delta, comparisons, gaps) {
  list(
    within = delta,
    beyond = level_of_a_side(level_of_a_row(delta, comparisons * gaps))
  )
}

#' The shares of a learner from a hypothesis class
#'
#' @param regions A number of regions.
#' @return A list of levels, named for the steps of the proofs.
#' @noRd
class_levels <- function(delta, regions) {
  region <- level_of_a_row(delta, regions)
  list(
    region = region,
    allowance = delta / 3,
    sharp = region / 3,
    baseline_errors = region / 2,
    baseline_mass = region / 4,
    near_best = region / 4,
    disagreement = region / 4,
    decisive_mass = region / 8
  )
}

#' @param shares Each test's share of `delta`, fixed beforehand.
#' @param chain An integer vector; a run of one value is a chain.
#' @return A logical vector: the tests that pass.
#' @noRd
test_in_chains <- function(p_values, chain, shares, delta) {
  cpp_test_chains(as.double(p_values), chain, as.double(shares), delta)
}

#' Find where a test stops passing, by bisection in each of some cells
#'
#' A test that fails at one step must fail at all later ones. Then only one
#' fixed step can mislead, so the search takes no share of `delta`.
#' @param steps Whole numbers: how many each cell has.
#' @param passes A function of a step for each cell, which gives a logical
#'   vector. A cell that is done gets its step again, which may be 0.
#' @return The last step that passes in each cell, or 0.
#' @noRd
last_passing <- function(steps, passes) {
  low <- numeric(length(steps))
  high <- steps
  while (any(low < high)) {
    middle <- (low + high + 1L) %/% 2L
    passed <- passes(middle) | middle == low
    low <- ifelse(passed, middle, low)
    high <- ifelse(passed, high, middle - 1L)
  }
  low
}

#' @param tests The number of tests that look for one sign that the rows are not
#'   the sample that was claimed.
#' @param look A whole number, for a fit that is tested again with each batch of
#'   rows: which time this is.
#' @return The level of each. Together they mislead once in 1,000 fits.
#' @noRd
level_of_a_sign <- function(tests = 1, look = NULL) {
  level <- 0.001 / tests
  if (is.null(look)) level else level / (look * (look + 1))
}
