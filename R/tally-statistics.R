# The AUC and the calibration slope are no sums over rows. They reach the bounds
# as values whose mean they are.

most_dealt_rows <- 5e7

#' @param metric A metric with a `whole` name; if it is `paired`, the second
#'   model's is taken from it.
#' @return A list: each cell's `estimate`; and `values` for [tally_values()],
#'   which are the rows' unless they come with a `cell` of their own.
#' @noRd
statistic_values <- function(rows, roles, codes, size, metric) {
  event <- as.integer(roles$event)
  dealt <- metric$statistic == "auc" && !isTRUE(metric$approximate)
  mass <- row_masses(rows, codes)
  compute <- function(score) {
    cpp_statistic(
      metric$statistic,
      codes,
      size,
      event,
      score,
      mass,
      !dealt,
      thread_count()
    )
  }
  found <- compute(if (isTRUE(metric$second)) roles$score2 else roles$score)
  if (isTRUE(metric$paired)) {
    found <- Map(`-`, found, compute(roles$score2))
  }
  known <- !is.nan(found$estimate)
  estimate <- replace(found$estimate, !known, NA)
  if (!dealt) {
    values <- list(num = found$values, den = 1, among = known[codes] %in% TRUE)
    return(list(estimate = estimate, values = values))
  }
  if (row_total(rows) > most_dealt_rows && !is.null(rows$counts)) {
    refuse_size(
      row_total(rows),
      most_dealt_rows,
      "rows for an exact AUC",
      "Use method = \"approximate\"."
    )
  }
  wins <- cpp_dealt_wins(
    codes,
    size,
    event,
    roles$score,
    if (isTRUE(metric$paired)) roles$score2,
    rows$counts,
    stats::runif(1),
    thread_count()
  )
  list(
    estimate = estimate,
    cell = wins$cell,
    values = list(num = wins$values, den = 1, among = 1)
  )
}

#' @return `NULL`, or what each row counts for within its cell.
#' @noRd
row_masses <- function(rows, codes) {
  unit <- rows[["unit"]]
  shrink <- if (!is.null(unit)) {
    pairs <- distinct_rows(list(codes, unit))
    size <- cpp_tally_codes(pairs$codes, length(pairs$first), rows$counts)
    pmin(1, rows$sampling$cap / size)[pairs$codes]
  }
  Reduce(
    `*`,
    Filter(Negate(is.null), list(rows$counts, rows[["weight"]], shrink))
  )
}
