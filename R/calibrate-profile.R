# A fit of bins keeps a fine histogram of its scores, for its plot. Nothing is
# proved from it.

profile_edges <- seq(-8, 8, 0.1)
most_profiled_rows <- 2e4
most_profiled_regions <- 200

#' @inheritParams bin_fit
#' @return A data frame of the cells that hold rows: their `region`, the `logit`
#'   of their scores, their rows `n` and their `events`; or `NULL`.
#' @noRd
score_profile <- function(source, outcome, layers, earlier) {
  lacking <- !is.null(earlier) && is.null(earlier$profile)
  if (lacking || length(region_names(layers)) > most_profiled_regions) {
    return(NULL)
  }
  size <- length(profile_edges) + 1L
  breaks <- c(-1, stats::plogis(profile_edges), 2)
  within <- list(
    expr = call("cut", outcome$roles$score, breaks, labels = FALSE),
    size = size,
    place = as.integer
  )
  rows <- profiled_rows(source, outcome)
  rate <- list(metric_named("prevalence"))
  tally <- tally_regions(rows, outcome, layers, rate, within)$tallies[[1]]
  # A cell counts by its weight. By its rows, a small cell of censored ones
  # would have too high a rate.
  n <- if (is.null(rows$weight)) tally$n else sum_part(tally, "den")
  n <- n * sum(tally$n) / sum(n) * source$n / rows$n
  at <- which(n > 0)
  cells <- vctrs::vec_rbind(
    earlier$profile,
    vctrs::data_frame(
      region = (at - 1L) %/% size + 1L,
      logit = c(profile_edges - 0.05, 8.05)[(at - 1L) %% size + 1L],
      n = n[at],
      events = n[at] * describe_tally(tally)$estimate[at]
    )
  )
  cell <- distinct_rows(cells[c("region", "logit")])
  vctrs::data_frame(
    vctrs::vec_slice(cells[c("region", "logit")], cell$first),
    !!!lapply(cells[c("n", "events")], function(x) {
      cpp_tally_codes(cell$codes, length(cell$first), x)
    })
  )
}

#' @return A source of enough rows for a picture, with their weights alone.
#' @noRd
profiled_rows <- function(source, outcome) {
  if (!is.null(source$db)) {
    return(source)
  }
  rows <- slice_source(
    source,
    some_rows(nrow(rows_of(source)), most_profiled_rows)
  )
  weight <- row_weights(rows)
  if (is_censored(rows$columns)) {
    # As with the bins, censoring may depend on the score.
    values <- role_values(outcome, rows_of(rows))
    thirds <- stats::quantile(values$score, 1:2 / 3, names = FALSE)
    cell <- findInterval(values$score, thirds) + 1L
    found <- censoring_in(rows, values, cell, 3L, rows$counts)
    weight <- replace(found$weight, found$void[cell], 0) * (weight %||% 1)
  }
  new_source(rows_of(rows), rows$counts, weight, placed = rows$placed)
}

#' Smooth the rate of events over the scores of one region
#'
#' @param cells Its rows of a [score_profile()].
#' @return A data frame of the `score` and the `rate`, over all but the outer
#'   hundredths of the rows; or `NULL` where there is too little to smooth.
#' @noRd
smooth_profile <- function(cells) {
  cells <- cells[order(cells$logit), ]
  cells <- cells[is.finite(cells$events), ]
  rarer <- min(sum(cells$events), sum(cells$n - cells$events))
  if (nrow(cells) < 3 || rarer < 5) {
    return(NULL)
  }
  quantile <- function(share) {
    cells$logit[findInterval(share, cumsum(cells$n) / sum(cells$n)) + 1]
  }
  # A restricted cubic spline, with about twenty events for each term.
  terms <- min(4, nrow(cells) - 1, ceiling(rarer / 20))
  knots <- setdiff(quantile(seq_len(terms - 1) / terms), range(cells$logit))
  basis <- function(x) {
    cbind(1, splines::ns(x, knots = knots, Boundary.knots = range(cells$logit)))
  }
  model <- suppressWarnings(stats::glm.fit(
    basis(cells$logit),
    cells$events / cells$n,
    cells$n,
    family = stats::quasibinomial()
  ))
  x <- seq(quantile(0.01), quantile(0.99), length.out = 100)
  data.frame(
    score = stats::plogis(x),
    rate = stats::plogis(drop(basis(x) %*% (model$coefficients %|% 0)))
  )
}
