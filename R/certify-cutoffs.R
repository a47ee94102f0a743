#' Abstain below a confidence, region by region
#'
#' Finds for each region the lowest confidence at which the model may answer, so
#' that a region that fails as a whole still keeps the rows that the model is
#' sure of. A row's confidence is the probability of its predicted label.
#'
#' @details
#' * `target = "answered"` certifies the error among the rows that are answered.
#'   The regions may not overlap.
#' * `target = "coverage"` certifies the share of a region's rows that are
#'   answered wrongly, as in the thesis, where an abstention is the set of all
#'   labels. Regions may overlap; a row then needs the highest of their cutoffs.
#'
#' Cutoffs come from a fixed grid, in steps of 0.005 and finer above 0.99. A
#' region where none can be certified is undecided, has the cutoff `Inf`, and
#' abstains on every row. The tests prove only that the rate is at most `alpha`,
#' so that is the `error_upper` of a trusted region.
#'
#' @inheritParams certify_regions
#' @param data A data frame of held-out rows. Its groups, if any, are the
#'   regions.
#' @param estimate The column of probabilities of the event; or of predicted
#'   classes, with `confidence`.
#' @param target A string: `"answered"` or `"coverage"`.
#' @param confidence A column of numbers from 0 to 1: how sure the model is of
#'   its predicted class. With it there may be more than two labels.
#' @return A fit of class `vouch_cutoff_fit`, which is a `vouch_region_fit`.
#'   `tidy()` has the columns of [certify_regions()], and in place of `metric`
#'   the `cutoff`, `n_answered`, `share_answered` and `target`. `n` is the
#'   region's rows, `errors` its wrong answers, and `error` the certified rate.
#' @examples
#' set.seed(1)
#' scored <- data.frame(risk = runif(4000), site = c("a", "b"))
#' scored$event <- runif(4000) < scored$risk
#'
#' fit <- certify_cutoffs(scored, event, risk, regions_by(site), alpha = 0.15)
#' fit
#' predict(fit, data.frame(risk = c(0.02, 0.4), site = "a"))
#' @export
certify_cutoffs <- function(
  data,
  truth,
  estimate,
  regions = NULL,
  ...,
  alpha = 0.1,
  delta = 0.05,
  target = c("answered", "coverage"),
  confidence = NULL,
  event = NULL,
  threshold = 0.5,
  counts = NULL,
  na_rm = FALSE
) {
  check_no_dots(...)
  check_rate(alpha)
  check_delta(delta)
  check_rate(threshold, closed = TRUE)
  target <- check_choice(target, c("answered", "coverage"))
  frame <- check_data(data)
  columns <- pick_holdout(
    frame,
    rlang::enquo(truth),
    rlang::enquo(estimate),
    rlang::enquo(counts)
  )
  columns$confidence <- pick_column(
    rlang::enquo(confidence),
    frame,
    "confidence",
    TRUE
  )
  layers <- freeze_regions(regions, data, frame, columns$truth)
  rows <- read_holdout(data, frame, columns, layers, na_rm)
  model <- read_model(rows, columns, event, threshold)
  check_confidence(model, columns)
  fit <- new_fit(
    c("vouch_cutoff_fit", "vouch_region_fit"),
    rows,
    model$labels,
    columns = columns,
    threshold = model$threshold,
    metric = "error",
    alpha = alpha,
    delta = delta,
    method = "cutoffs",
    guarantee = "finite-sample",
    target = target,
    layers = if (target == "answered") {
      assign_disjoint(layers, rows, "The error among the answered")$layers
    } else {
      tally_rows(layers, rows)$layers
    }
  )
  fit$curve <- tally_cutoffs(fit, rows, cutoff_grid(fit))
  fit <- with_cutoff_table(fit, lowest_certified(fit))
  answered <- if (length(fit$layers) == 1) {
    sum(fit$table$n_answered)
  } else {
    row_total(rows, predict_labels(fit, rows)$.status == "trusted")
  }
  fit$share_trusted <- answered / fit$n
  fit
}

# From the highest down to one that answers every row.
cutoff_grid <- function(fit) {
  lowest <- if (is.null(fit$columns$confidence)) {
    min(fit$threshold, 1 - fit$threshold)
  } else {
    0
  }
  grid <- c(0.9999, 0.9995, 999:991 / 1000, 198:0 / 200)
  grid[seq_len(match(TRUE, grid <= lowest))]
}

#' @return A list: the `cutoff` grid, and matrices of the `n` answered and the
#'   `errors`, with a row for each cutoff and a column for each region.
#' @noRd
tally_cutoffs <- function(fit, rows, grid) {
  steps <- length(grid)
  cells <- steps * length(region_names(fit$layers))
  if (cells > most_cells) {
    refuse_size(cells, most_cells, "cutoffs")
  }
  model <- confident_answers(fit, rows)
  wrong <- model$labels != label_codes(rows, fit$columns$truth, fit$labels)
  step <- steps + 1L - pmax(1L, findInterval(model$confidence, rev(grid)))
  tally <- visit_layers(fit$layers, rows, function(codes, size) {
    vctrs::new_data_frame(
      tally_events(
        (codes - 1L) * steps + step,
        size * steps,
        wrong,
        rows$counts
      )
    )
  })$results
  running <- function(x) apply(matrix(x, steps), 2, cumsum)
  list(cutoff = grid, n = running(tally$n), errors = running(tally$events))
}

#' @return For each region, the place in the grid of its cutoff, or `NA`.
#' @noRd
lowest_certified <- function(fit) {
  curve <- fit$curve
  size <- curve$n[nrow(curve$n), ]
  region <- as.vector(col(curve$n))
  passed <- if (fit$target == "coverage") {
    cpp_test_chains(
      curve$errors,
      size[region],
      region,
      cutoff_shares(fit, size, 1),
      fit$alpha,
      fit$delta
    )
  } else {
    starts <- c(0.6, 0.7, 0.8, 0.9, 0.95, 0.99, if (fit$alpha < 0.02) 0.999)
    cpp_test_chains(
      curve$errors,
      curve$n,
      region,
      cutoff_shares(fit, size, match(starts, curve$cutoff)),
      fit$alpha,
      fit$delta
    )
  }
  passed <- which(passed & curve$n > 0)
  place <- rep(NA_integer_, length(size))
  place[region[passed]] <- row(curve$n)[passed]
  place
}

# Regions too small ever to pass get no share. Their sizes may decide that only
# where they are disjoint: else one's size tells of another's errors.
cutoff_shares <- function(fit, size, starts) {
  hopeful <- size * log1p(-fit$alpha) <= log(fit$delta / sum(size > 0))
  if (!any(hopeful)) {
    hopeful <- size == max(size)
  }
  if (fit$target == "coverage" && length(fit$layers) > 1) {
    hopeful[] <- TRUE
  }
  as.double(outer(seq_along(fit$curve$cutoff) %in% starts, hopeful))
}

with_cutoff_table <- function(fit, place) {
  curve <- fit$curve
  trusted <- !is.na(place)
  at <- function(counts) {
    ifelse(trusted, counts[cbind(place, seq_along(place))], 0)
  }
  n <- curve$n[nrow(curve$n), ]
  errors <- at(curve$errors)
  with_region_table(
    fit,
    list(
      n = n,
      errors = errors,
      lower = 0,
      upper = ifelse(trusted, fit$alpha, 1),
      error = rate_of(
        errors,
        if (fit$target == "answered") at(curve$n) else n * trusted
      )
    ),
    cutoff = ifelse(trusted, curve$cutoff[place], Inf),
    n_answered = at(curve$n),
    share_answered = rate_of(at(curve$n), n),
    target = fit$target
  )
}

check_confidence <- function(model, columns) {
  if (is.na(model$threshold) && is.null(columns$confidence)) {
    refuse(
      "scores",
      c(
        "{.field {column}} holds predicted classes, which carry no confidence.",
        i = "Give the probability of the event, or name a
             {.arg confidence} column."
      ),
      column = columns$estimate
    )
  }
  if (!is.null(label_in_name(model$labels, columns$confidence))) {
    refuse(
      "scores",
      c(
        "{.field {column}} is one label's probability, not the predicted
         label's.",
        i = "Give it as {.arg estimate}, or give each row's highest
             probability."
      ),
      column = columns$confidence
    )
  }
}
