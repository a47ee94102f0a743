# From the values of rows in memory to a histogram of their units.

metric_values <- function(metric, values) {
  lapply(metric[c("num", "den", "among")], eval, values)
}

with_masses <- function(parts, source) {
  c(parts, list(weight = source$weight %||% 1, count = source$counts %||% 1))
}

#' @param parts A list of `num`, `den` and `among`: each row's, or one for all.
#' @noRd
tally_values <- function(source, parts, codes, size, metric) {
  unit <- source$unit
  found <- cpp_tally_units(
    codes,
    size,
    with_masses(parts, source),
    unit,
    max(unit, 0L),
    source$sampling$cap
  )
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
    survey = if (!is.null(source$design)) {
      lapply(seq_len(size), survey_cell, source, parts, codes, metric)
    }
  )
}
