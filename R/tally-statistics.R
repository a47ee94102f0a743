# The AUC and the calibration slope are no sums over rows. They reach the bounds
# as values whose mean they are.

most_dealt_rows <- 5e7

#' @param metric A metric that is a `statistic`; if its `num` has two scores,
#'   the second one's is taken from the first's.
#' @return A list from [new_tally()].
#' @noRd
tally_statistic <- function(source, values, codes, size, metric) {
  dealt <- metric$bound == "dealt"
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
  estimate <- replace(found$estimate, !known, NA)
  rows <- cpp_tally_codes(codes, size, source$counts)
  if (dealt) {
    return(tally_dealt(
      source,
      values$event,
      scores,
      codes,
      rows,
      estimate,
      metric
    ))
  }
  parts <- list(num = found$values, den = 1, among = known[codes] %in% TRUE)
  units <- tally_values(source, parts, codes, size, metric)
  classes <- tally_events(codes, size, values$event, mass)
  rarer <- pmin(classes$events, classes$n - classes$events) / classes$n
  # The rows of the rarer class in a unit stand for at least that unit.
  rarity <- pmax(1, describe_tally(units)$units / (rows * rarer))
  unseen <- Map(metric$unseen %||% no_guess, found$estimate, rarity)
  new_tally(
    rows,
    units$total,
    metric,
    units$histogram,
    source$sampling,
    estimate,
    units$survey,
    unseen
  )
}

#' @param scores A list of one model's scores, or of two.
#' @param rows,estimate Double vectors with a value for each cell.
#' @return A tally whose histogram is each cell's first dealing.
#' @noRd
tally_dealt <- function(source, event, scores, codes, rows, estimate, metric) {
  if (source$n > most_dealt_rows && !is.null(source$counts)) {
    refuse_size(
      source$n,
      most_dealt_rows,
      "rows for an exact AUC",
      "Use method = \"approximate\"."
    )
  }
  rival <- if (length(scores) == 2) scores[[2]]
  dealt <- vctrs::new_data_frame(cpp_deal(
    codes,
    length(rows),
    event,
    scores[[1]],
    rival,
    source$counts,
    thread_count()
  ))
  dealings <- vctrs::vec_chop(
    dealt[-1],
    split(seq_len(nrow(dealt)), factor(dealt$cell, seq_along(rows)))
  )
  histogram <- dealt[dealt$dealing == 1, c("cell", "num", "count")]
  new_tally(
    rows,
    rows * estimate,
    metric,
    histogram,
    estimate = estimate,
    dealings = dealings
  )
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
