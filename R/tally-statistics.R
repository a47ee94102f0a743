# The AUC and the calibration slope are no sums over rows. They reach the bounds
# as values whose mean they are.

most_dealt_rows <- 5e7

#' @param metric A metric that is a `statistic`; if its `num` has two scores,
#'   the second one's is taken from the first's.
#' @return A list from [new_tally()].
#' @noRd
tally_statistic <- function(source, values, codes, size, metric) {
  dealt <- metric$statistic == "auc" && !isTRUE(metric$approximate)
  scores <- lapply(
    mget(setdiff(all.vars(metric$num), "event"), values),
    as.double
  )
  mass <- row_masses(source, codes)
  each <- lapply(scores, function(score) {
    cpp_statistic(
      metric$statistic,
      codes,
      size,
      values$event,
      score,
      mass,
      !dealt,
      thread_count()
    )
  })
  found <- Reduce(function(first, second) Map(`-`, first, second), each)
  known <- !is.nan(found$estimate)
  units <- if (dealt) {
    tally_dealt(source, values$event, scores, codes, size, metric)
  } else {
    parts <- list(num = found$values, den = 1, among = known[codes] %in% TRUE)
    tally_values(source, parts, codes, size, metric)
  }
  rows <- cpp_tally_codes(codes, size, source$counts)
  unseen <- if (is.null(metric$unseen) || length(scores) > 1) {
    lapply(rows, no_guess)
  } else {
    classes <- tally_events(codes, size, values$event, mass)
    rarer <- pmin(classes$events, classes$n - classes$events) / classes$n
    # The rows of the rarer class in a unit stand for at least that unit.
    rarity <- pmax(1, describe_tally(units)$units / (rows * rarer))
    Map(metric$unseen, found$estimate, rarity)
  }
  new_tally(
    rows,
    units$total,
    metric,
    units$histogram,
    source$sampling,
    replace(found$estimate, !known, NA),
    units$survey,
    if (!dealt) unseen
  )
}

#' @param scores A list of one model's scores, or of two.
#' @noRd
tally_dealt <- function(source, event, scores, codes, size, metric) {
  if (source$n > most_dealt_rows && !is.null(source$counts)) {
    refuse_size(
      source$n,
      most_dealt_rows,
      "rows for an exact AUC",
      "Use method = \"approximate\"."
    )
  }
  wins <- cpp_dealt_wins(
    codes,
    size,
    event,
    scores[[1]],
    if (length(scores) == 2) scores[[2]],
    source$counts,
    stats::runif(1),
    thread_count()
  )
  parts <- list(num = wins$values, den = 1, among = 1)
  tally_values(new_source(NULL, n = 0), parts, wins$cell, size, metric)
}

#' @return `NULL`, or what each row counts for within its cell.
#' @noRd
row_masses <- function(source, codes) {
  unit <- source[["unit"]]
  shrink <- if (!is.null(unit)) {
    pairs <- distinct_rows(list(codes, unit))
    size <- cpp_tally_codes(pairs$codes, length(pairs$first), source$counts)
    pmin(1, source$sampling$cap / size)[pairs$codes]
  }
  Reduce(
    `*`,
    Filter(Negate(is.null), list(source$counts, source[["weight"]], shrink))
  )
}
