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

#' @return For each cell, the p-value of "the metric is at least `target`".
#' @noRd
bound_p_values <- function(bound, tally, target) {
  UseMethod("bound_p_values")
}

#' @return For each cell, the units that would put a limit past `target` four
#'   times in five, if the cell's estimate is the truth.
#' @noRd
bound_needed <- function(bound, tally, target, level) {
  UseMethod("bound_needed")
}

#' @return A list: the kind of `guarantee`; and `joint`, a flag: do its two
#'   limits together fail with no more chance than one does?
#' @noRd
bound_traits <- function(bound) {
  UseMethod("bound_traits")
}

#' @param sampling A list from [plan_sampling()].
#' @return A string: the weaker of the bound's promise and the rows'.
#' @noRd
guarantee_of <- function(bound, sampling) {
  if (sampling$out_of_fold) "approximate" else bound_traits(bound)$guarantee
}

#' @param open A logical vector over the cells.
#' @return A double vector: [bound_needed()] where `open`, and else `NA`.
#' @noRd
needed_where <- function(open, bound, tally, target, level) {
  needed <- rep(NA_real_, length(open))
  if (any(open)) {
    cells <- slice_tally(tally, which(open))
    needed[open] <- bound_needed(bound, cells, target, level)
  }
  replace(needed, is.nan(needed), NA)
}

method_guarantee <- function(method, sampling) {
  if (method == "conformal") {
    return(if (sampling$out_of_fold) "approximate" else "on average")
  }
  guarantee_of(bound_named(method), sampling)
}
