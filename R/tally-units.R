# From the values of rows in memory to a histogram of their units.

metric_values <- function(metric, values) {
  lapply(metric[c("num", "den", "among")], eval, values)
}

with_masses <- function(parts, source) {
  weight <- row_weights(source)
  c(parts, list(weight = weight %||% 1, count = source$counts %||% 1))
}

#' @param parts A list of `num`, `den` and `among`: each row's, or one for all.
#' @param step If not 0, rows that count alike are pooled within this, which
#'   only approximate limits can bear.
#' @noRd
tally_values <- function(source, parts, codes, size, metric, step = 0) {
  clusters <- clusters_of(source$sampling, source)
  unit <- clusters$unit
  strata <- if (has_strata(source)) strata_of(source)
  found <- cpp_tally_units(
    if (is.null(strata)) codes else 2L * (codes - 1L) + strata$code,
    if (is.null(strata)) size else 2L * size,
    with_masses(parts, source),
    unit,
    max(unit, 0L),
    clusters$cap,
    step
  )
  if (!is.null(strata)) {
    return(strata_tally(found, strata, parts, metric))
  }
  if (metric$binary && is.null(unit) && is.null(source$weight)) {
    return(new_tally(found$n, found$total, metric))
  }
  new_tally(
    found$n,
    found$total,
    metric,
    vctrs::new_data_frame(Filter(
      function(x) length(x) == length(found$num),
      found[c("cell", "num", "den", "count")]
    )),
    source$sampling,
    design = design_cells(source$sampling, source, parts, codes, size, metric)
  )
}

#' @return `NULL`, or what each row counts for within its cell.
#' @noRd
row_masses <- function(source, codes) {
  shrink <- if (!is.null(source$unit)) cap_shrinkage(source, codes, 1)
  Reduce(
    `*`,
    Filter(Negate(is.null), list(source$counts, row_weights(source), shrink))
  )
}

#' @param among A vector of 0 and 1: the rows that count toward a metric.
#' @return The share of itself that each row counts for, under the cap on its
#'   cluster.
#' @noRd
cap_shrinkage <- function(source, codes, among) {
  pairs <- distinct_rows(list(codes, source$unit))
  counts <- rep_len(among * (source$counts %||% 1), length(codes))
  size <- cpp_tally_codes(pairs$codes, length(pairs$first), counts)
  pmin(1, source$sampling$cap / size)[pairs$codes]
}

#' @inheritParams cap_shrinkage
#' @return What each row must be multiplied by, in a sum over all its cluster's
#'   rows, for the cap to fall on those that count.
#' @noRd
cap_correction <- function(source, codes, among) {
  if (is.null(source$unit) || identical(among, 1)) {
    return(1)
  }
  cap_shrinkage(source, codes, among) / cap_shrinkage(source, codes, 1)
}
