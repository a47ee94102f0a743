# A fit of bins keeps a fine histogram of its scores, for its plot. Nothing is
# proved from it.

profile_edges <- seq(-8, 8, 0.1)
most_profiled_rows <- 2e4
most_profiled_regions <- 200

#' @inheritParams bin_fit
#' @return A data frame of the cells that hold rows: their `region`, the `logit`
#'   of their scores, their rows `n`, their `events`, and the `effective` number
#'   of equal rows that those rest on; or `NULL`.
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
  described <- describe_tally(tally)
  cells <- vctrs::vec_rbind(
    earlier$profile,
    vctrs::data_frame(
      region = (at - 1L) %/% size + 1L,
      logit = c(profile_edges - 0.05, 8.05)[(at - 1L) %% size + 1L],
      n = n[at],
      events = n[at] * described$estimate[at],
      effective = described$effective[at]
    )
  )
  cell <- distinct_rows(cells[c("region", "logit")])
  vctrs::data_frame(
    vctrs::vec_slice(cells[c("region", "logit")], cell$first),
    !!!lapply(cells[c("n", "events", "effective")], function(x) {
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
#' @return A data frame of the `score`, the `rate` and its `lower` and `upper`
#'   95% limits, over all but the outer hundredths of the rows; or `NULL` where
#'   there is too little to smooth.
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
  used <- !is.na(model$coefficients)
  terms <- basis(x)[, used, drop = FALSE]
  log_odds <- drop(terms %*% model$coefficients[used])
  spread <- smooth_spread(
    basis(cells$logit)[, used, drop = FALSE],
    model$fitted.values,
    cells
  )
  variance <- rowSums((terms %*% spread) * terms)
  # Scores that separate the labels leave it to rounding, and get no band.
  margin <- stats::qnorm(0.975) * sqrt(replace(variance, variance < 0, NA))
  data.frame(
    score = stats::plogis(x),
    rate = stats::plogis(log_odds),
    lower = stats::plogis(log_odds - margin),
    upper = stats::plogis(log_odds + margin)
  )
}

#' @param terms A matrix: the spline's, for each of the `cells`.
#' @param rate A double vector: their smoothed rates.
#' @return The covariance of its coefficients, which is missing for an older
#'   fit. A weighted cell is worth fewer rows than it counts for.
#' @noRd
smooth_spread <- function(terms, rate, cells) {
  information <- cells$n * rate * (1 - rate)
  worth <- (cells[["effective"]] %||% NA) / cells$n
  bread <- qr.solve(crossprod(terms, information * terms), tol = 1e-300)
  bread %*% crossprod(terms, information / worth * terms) %*% bread
}
