#' Certify a model's error in each region
#'
#' Takes held-out labels and any model's predictions, and says in which regions
#' the error is provably at most `alpha`.
#'
#' @details
#' The rows must be independent, unseen by the model, and from the population
#' that it will meet. The promise is about each region's average, and does not
#' pass down to its subgroups.
#'
#' * `"exact"` gives Clopper-Pearson bounds at `delta / M`, for the `M` rows of
#'   the table. The upper bounds all hold with probability `1 - delta`, and so
#'   do the lower bounds. Adding rows and testing again voids this.
#' * `"anytime"` gives wider bounds that hold however often you add rows with
#'   `update()`. The regions are fixed by the first call; rows of a later group
#'   are outside.
#' * `"conformal"` is Algorithm 2 of the thesis. Its promise holds only on
#'   average over samples, so it has no error bounds.
#'
#' The proofs are in `vignette("guarantees")`.
#'
#' @section Metrics:
#' | `metric` | `errors` | out of `n` |
#' |---|---|---|
#' | `"error"` | wrong labels | all rows |
#' | `"false_negative"` | events not predicted | events |
#' | `"false_positive"` | non-events predicted as events | non-events |
#' | `"false_discovery"` | non-events predicted as events | predicted events |
#' | `"false_omission"` | events not predicted | predicted non-events |
#'
#' Each bounds its own rate and nothing else. With several, a row is answered
#' only if its regions are trusted on all. With more than two labels, the event
#' is set against the rest.
#'
#' @param data A data frame of held-out rows, or a dbplyr table, of which only
#'   counts are fetched; see `vignette("databases-and-reports")`. Its groups, if
#'   any, are the regions.
#' @param truth The column of true labels: logical, 0/1, factor or character.
#'   Blank text is missing.
#' @param estimate The column of predicted classes, or of probabilities of the
#'   event.
#' @param regions A set from [regions()] or [regions_by()]. `NULL` is the whole
#'   domain, or the groups of `data`. A fit from [discover_regions()] stands for
#'   its rules, which must then meet fresh rows.
#' @param ... Not used; the arguments after it must be named.
#' @param alpha A number between 0 and 1: the error rate that you tolerate.
#' @param delta A number above 0 and at most 0.5: the chance that the sample
#'   misleads.
#' @param metric A character vector of the rates to bound.
#' @param method A string: `"exact"`, `"anytime"` or `"conformal"`.
#' @param event The label that is the event. By default it is the level that a
#'   column `.pred_<level>` names, else `TRUE` or 1; it is never guessed from
#'   the order of levels.
#' @param threshold A number from 0 to 1. The event is predicted above it.
#' @param counts A column of whole numbers: how many rows each row stands for.
#'   These are not survey weights.
#' @param na_rm A flag. `TRUE` drops incomplete rows, and the fit says how many;
#'   with `FALSE` they are an error.
#' @return A fit of class `vouch_region_fit`; see [vouch_fit] and
#'   [predict.vouch_region_fit()]. `tidy()` has these columns:
#'
#'   * `region`, and each `regions_by()` variable (as `by_<name>` where its name
#'     is taken).
#'   * `n`, `errors` and their ratio `error`, which is `NA` when `n` is 0.
#'   * `error_lower`, `error_upper` and `status`.
#'   * `n_needed`: for an undecided region, the `n` that would decide it if its
#'     rate holds (or with no errors, if it is empty). It is the size of a fresh
#'     sample, or for `"anytime"` the total. It is `Inf` at a rate of `alpha`.
#'   * `alpha`, `delta`, `method`, `guarantee` and `metric`.
#' @examples
#' set.seed(1)
#' people <- data.frame(age = runif(3000, 20, 90), sex = c("F", "M"))
#' people$risk <- plogis((people$age - 80) / 8)
#' people$died <- runif(3000) < people$risk
#'
#' by_band <- regions_by(sex, band = cut(age, c(0, 50, 70, Inf)))
#' certify_regions(people, died, risk, by_band)
#'
#' # Label in batches, and stop when you like.
#' fit <- certify_regions(people[1:300, ], died, risk, by_band,
#'   method = "anytime"
#' )
#' update(fit, people[301:3000, ])
#' @export
certify_regions <- function(
  data,
  truth,
  estimate,
  regions = NULL,
  ...,
  alpha = 0.1,
  delta = 0.05,
  metric = "error",
  method = c("exact", "anytime", "conformal"),
  event = NULL,
  threshold = 0.5,
  counts = NULL,
  na_rm = FALSE
) {
  check_no_dots(...)
  check_rate(alpha)
  check_delta(delta)
  check_rate(threshold, closed = TRUE)
  metric <- check_choice(metric, names(metric_words), several = TRUE)
  method <- check_choice(method, names(region_guarantees))
  frame <- check_data(data, lazy = TRUE)
  columns <- pick_holdout(
    frame,
    rlang::enquo(truth),
    rlang::enquo(estimate),
    rlang::enquo(counts)
  )
  layers <- freeze_regions(regions, data, frame, columns$truth)
  rows <- read_holdout(data, frame, columns, layers, na_rm, threshold)
  model <- read_model(rows, columns, event, threshold, any(metric != "error"))
  fit <- new_fit(
    "vouch_region_fit",
    rows,
    model$labels,
    columns = columns,
    layers = layers,
    threshold = model$threshold,
    metric = metric,
    alpha = alpha,
    delta = delta,
    method = method,
    guarantee = region_guarantees[[method]],
    na_rm = na_rm
  )
  certify_rows(fit, rows)
}

region_guarantees <- c(
  exact = "finite-sample",
  anytime = "anytime",
  conformal = "on average"
)

#' @rdname certify_regions
#' @param object A fit made with `method = "anytime"`.
#' @param new_data A data frame of further labelled rows, none used before.
#' @export
update.vouch_region_fit <- function(
  object,
  new_data,
  ...,
  na_rm = object$na_rm
) {
  check_no_dots(...)
  fit <- check_anytime(object, "certify_regions(method = \"anytime\")")
  frame <- check_data(new_data, lazy = TRUE, arg = "new_data")
  rows <- read_holdout(
    new_data,
    frame,
    fit$columns,
    fit$layers,
    na_rm,
    fit$threshold,
    may_be_empty = TRUE
  )
  fit$labels <- name_unseen_label(fit$labels, rows, fit$columns$truth)
  certify_rows(add_rows(fit, rows), rows)
}

#' @export
update.vouch_fit <- function(object, ...) {
  check_anytime(object, "calibrate_online()")
}

check_anytime <- function(fit, remedy) {
  fit <- check_fit(fit)
  if (fit$guarantee != "anytime") {
    refuse(
      "not_anytime",
      c(
        "This fit holds for one sample of fixed size; adding rows and looking
       again would void its guarantee.",
        i = "Fit a fresh sample, or use {.code {remedy}} from the start."
      ),
      remedy = remedy
    )
  }
  fit
}


#' Add rows to a fit's counts, and bound them
#' @noRd
certify_rows <- function(fit, rows) {
  tally <- tally_outcomes(
    fit$layers,
    rows,
    label_codes(rows, fit$columns$truth, fit$labels),
    predicted_codes(rows, fit$columns$estimate, fit),
    fit$labels$event
  )
  fit$layers <- tally$layers
  fit$tally <- if (is.null(fit$tally)) {
    tally$results
  } else {
    fit$tally + tally$results
  }
  counts <- metric_counts(fit$tally, fit$metric)
  fit <- with_region_table(
    fit,
    bound_errors(counts, fit),
    metric = rep_len(fit$metric, length(counts$n))
  )
  with_share(fit, rows)
}

with_share <- function(fit, rows) {
  if (fit$method != "anytime") {
    fit$share_trusted <- share_trusted(fit, rows, fit$tally$rows)
    return(fit)
  }
  fit$patterns <- tally_patterns(fit$layers, rows, fit$patterns)
  fit$share_trusted <- share_trusted(
    fit,
    new_rows(fit$patterns$codes, fit$patterns$counts),
    fit$tally$rows,
    codes_of = function(i) fit$patterns$codes[[i]]
  )
  fit
}

#' @return A list of `errors` and `n`, with the metrics of a region together.
#' @noRd
metric_counts <- function(tally, metric) {
  missed <- tally$events - tally$hits
  false_alarms <- tally$alarms - tally$hits
  pairs <- list(
    error = list(tally$wrong, tally$rows),
    false_negative = list(missed, tally$events),
    false_positive = list(false_alarms, tally$rows - tally$events),
    false_discovery = list(false_alarms, tally$alarms),
    false_omission = list(missed, tally$rows - tally$alarms)
  )[metric]
  interleave <- function(i) as.vector(do.call(rbind, lapply(pairs, `[[`, i)))
  list(errors = interleave(1), n = interleave(2))
}

bound_errors <- function(counts, fit) {
  if (fit$method == "conformal") {
    return(conformal_bounds(counts, fit$n, fit$alpha))
  }
  level <- fit$delta / length(counts$n)
  anytime <- fit$method == "anytime"
  limits <- if (anytime) cpp_anytime_limits else cpp_exact_limits
  with_rows_needed(
    c(counts, limits(counts$errors, counts$n, level)),
    fit$alpha,
    function(k, n) cpp_rows_to_decide(k, n, fit$alpha, level, anytime)
  )
}

with_rows_needed <- function(bounds, alpha, rows_to_decide) {
  open <- bounds$lower <= alpha & bounds$upper > alpha
  needed <- rep(NA_real_, length(open))
  needed[open] <- rows_to_decide(bounds$errors[open], bounds$n[open])
  c(bounds, list(n_needed = needed))
}

conformal_bounds <- function(counts, total, alpha) {
  answered <- cpp_conformal_answers(counts$errors, counts$n, total, alpha)
  c(
    counts,
    list(
      lower = NA_real_,
      upper = NA_real_,
      status = ifelse(answered, "trusted", "undecided")
    )
  )
}
