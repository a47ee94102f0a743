# Large-sample limits. A sample with few heavy errors looks more precise than it
# is, so they allow for one more row at the worst value. Clusters and survey
# designs share one rule, which is in `core/bounds/design.h`.

#' @export
bound_traits.vouch_approximate_bound <- function(bound) {
  new_traits("approximate", plans = FALSE)
}

#' @export
bound_limits.vouch_approximate_bound <- function(bound, tally, level) {
  tally <- as_histogram(tally)
  if (has_design(tally)) {
    cpp_design_limits(tally, unseen_rows(tally), design_of(tally), level)
  } else {
    cpp_approximate_limits(tally, unseen_rows(tally), level, thread_count())
  }
}

#' @export
bound_p_values.vouch_approximate_bound <- function(
  bound,
  tally,
  target,
  at_most = TRUE
) {
  upper <- as_upper_target(tally, target, at_most)
  tally <- as_histogram(upper$tally)
  unseen <- unseen_rows(tally)
  if (has_design(tally)) {
    cpp_design_p_values(tally, unseen, design_of(tally), upper$target)
  } else {
    cpp_approximate_p_values(tally, unseen, upper$target, thread_count())
  }
}

is_clustered_tally <- function(tally) {
  isTRUE(tally$sampling$clustered)
}

is_uneven_tally <- function(tally) {
  is_clustered_tally(tally) || !is.null(tally$sampling$heaviest)
}

has_design <- function(tally) {
  is_clustered_tally(tally) || isTRUE(tally$symmetric)
}

#' @return A list with a value for each cell: the `std_error` of its ratio and
#'   the degrees of freedom `df` of that; its `rows`; its [unseen_weight()]; and
#'   the code of its `shape` in `core/bounds/design.h`.
#' @noRd
design_of <- function(tally) {
  found <- if (is.null(tally$design)) {
    units <- cpp_describe_units(tally)
    list(
      std_error = tally[["std_error"]] %||% units$std_error,
      df = units$units - 1,
      rows = tally$n,
      unseen_weight = rep(1, length(tally$n))
    )
  } else {
    lapply(
      rlang::set_names(c("std_error", "df", "rows", "unseen_weight")),
      function(name) vapply(tally$design, `[[`, 0, name)
    )
  }
  if (is_clustered_tally(tally)) {
    found[c("std_error", "df")] <- allow_for_largest(found, tally)
  }
  shape <- if (isTRUE(tally$binary)) 0 else 1 + isTRUE(tally$symmetric)
  c(found, shape = list(rep(shape, length(tally$n))))
}

#' Allow for one cluster that holds much of a cell
#'
#' The estimate follows such a cluster, which hides how far it strays, and the
#' other clusters say little of that.
#' @param design A list of each cell's `std_error` and its `df`.
#' @return Such a list. Up to a third of a cell, it is the same.
#' @noRd
allow_for_largest <- function(design, tally) {
  share <- pmax(largest_shares(tally), tally[["largest"]] %||% 0)
  even <- pmax(1 / 3, 1 / cpp_describe_units(tally)$units)
  at <- which(share > even + 1e-9 & design$df < Inf)
  share <- share[at]
  alone <- share > 1 - 1e-9
  design$std_error[at] <- design$std_error[at] *
    ifelse(alone, NA, (1 - even[at]) / (1 - share))
  design$df[at] <- ifelse(alone, 0, pmin(design$df[at], 1 / share^2))
  design[c("std_error", "df")]
}

#' @return A list of each cell's unseen row, as in `core/bounds/approximate.h`:
#'   its size, how low and how high its value may be, and its stretch.
#' @noRd
unseen_rows <- function(tally) {
  guesses <- matrix(unlist(tally$unseen) %||% NaN, 2, length(tally$n))
  rows <- rep(1, length(tally$n))
  if (is_clustered_tally(tally)) {
    rows <- rows_a_unit(tally)
  }
  # An error may be twice the largest, so its square four times. One row strays
  # further than the mean of a cluster does.
  stretch <- if (is.null(tally$unseen)) {
    0
  } else if (isTRUE(tally$root)) {
    4
  } else {
    2
  }
  list(
    unseen_size(tally) / rows,
    guesses[1, ],
    guesses[2, ],
    stretch * sqrt(rows)
  )
}

rows_a_unit <- function(tally) {
  pmax(tally$n / pmax(cpp_describe_units(tally)$units, 1), 1)
}

#' @return For each cell, the rows that a whole unit would count for.
#' @noRd
unseen_size <- function(tally) {
  sampling <- tally$sampling
  if (tally$low[[2]] != 1 || tally$high[[2]] != 1) {
    heaviest <- (sampling$heaviest %||% 1) * (tally$stands_for %||% 1)
    return(heaviest * pmin(rows_a_unit(tally), sampling$cap))
  }
  # A unit's denominator is then its size. Large units make most of the
  # variance, so each counts here as it does there.
  cpp_describe_units(tally)$typical
}
