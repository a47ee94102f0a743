# A part of the rows against the rest.

#' Which parts are proved to differ from the rest of the rows?
#'
#' @param bound A list from [bound_of()].
#' @param parts,whole Tallies: of some parts, and of all the rows as one cell.
#' @param split A function of a part's number, which gives a tally of two cells:
#'   that part, and the rest.
#' @param apart A flag: are those two independent samples?
#' @param level The chance of a false finding on one side of one part.
#' @return For each part, 1 if it is above the rest, -1 if below, and else 0.
#' @noRd
against_rest <- function(bound, parts, whole, split, apart, level) {
  if (is_count_tally(whole) && bound$name == "exact") {
    few <- function(count) {
      cpp_fisher_p_values(count(parts), parts$n, count(whole), whole$n) <= level
    }
    return(few(function(x) x$n - x$total) - few(function(x) x$total))
  }
  own <- count_summary(parts)
  gap <- own$estimate - describe_tally(whole)$estimate
  # Each test counts all the rows again, so a hopeless one is not run.
  least <- bound_std_errors(bound, parts, own)$std_error *
    (1 - parts$n / whole$n) *
    -0.7 *
    stats::qnorm(level)
  found <- numeric(length(gap))
  for (i in which(abs(gap) > pmax(least, 0, na.rm = TRUE))) {
    pair <- split(i)
    cells <- if (gap[[i]] > 0) 1:2 else 2:1
    lean <- if (apart) sqrt(pair$n[[cells[[1]]]] / pair$n[[cells[[2]]]]) %|% 1
    pair <- lapply(cells, slice_tally, tally = pair)
    above <- is_above(bound, pair[[1]], pair[[2]], level_pairs(level, lean))
    found[[i]] <- sign(gap[[i]]) * above
  }
  found
}

#' @param high,low Tallies of one cell each.
#' @param steps A list from [level_pairs()].
#' @return A flag: is the one's lower limit above the other's upper, at every
#'   pair of levels?
#' @noRd
is_above <- function(bound, high, low, steps) {
  # The least levels of a run of pairs speak for them all.
  clear <- function(run) {
    isTRUE(
      bound_summary(bound, high, min(steps$first[run]))$lower >
        bound_summary(bound, low, min(steps$second[run]))$upper
    )
  }
  all_clear <- function(run) {
    half <- seq_len(length(run) %/% 2)
    clear(run) ||
      (length(run) > 1 && all_clear(run[half]) && all_clear(run[-half]))
  }
  all_clear(seq_along(steps$first))
}
