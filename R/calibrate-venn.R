#' Calibrate scores without bins, by Venn-Abers
#'
#' Turns any model's scores into probabilities that rise with the score. For a
#' new row, isotonic regression is fitted twice: once as if the row were no
#' event, which gives `p0`, and once as if it were, which gives `p1`.
#'
#' @details The one of the two that goes with the row's true label is exactly
#'   calibrated, on average over samples. That is all that is promised: **the
#'   pair is not a confidence interval**, and the true probability is often
#'   outside it. `.pred` merges the two as `p1 / (1 - p0 + p1)`. To certify it,
#'   or the output of any other tool, give it to [calibrate_bins()] or
#'   [certify_metrics()] on fresh rows.
#'
#' @inheritParams calibrate_bins
#' @param data A data frame of held-out rows, or a dbplyr table, which must send
#'   each distinct score. Its groups, if any, are the regions.
#' @param estimate The column of scores, on any scale; higher means more likely.
#' @param cluster,weights Not offered, since the promise needs rows that are
#'   alike and independent. [calibrate_bins()] takes them.
#' @return A fit of class `vouch_venn_fit`; see [vouch_fit]. `tidy()` has a row
#'   for each step: `region`, each `regions_by()` variable, the scores `from`
#'   and `to`, `n`, `events`, `p0`, `p1`, their merged `estimate`, `method` and
#'   `guarantee`. `predict()` gives `.pred`, `.pred_p0` and `.pred_p1`, which
#'   are `NA` for a missing score or a row in no region.
#' @references
#' Vovk, V. and Petej, I. (2014). Venn-Abers predictors. *Proceedings of the
#' 30th Conference on Uncertainty in Artificial Intelligence*, 829-838.
#' @examples
#' set.seed(1)
#' scored <- data.frame(score = runif(2000))
#' scored$event <- runif(2000) < scored$score^2
#'
#' fit <- calibrate_venn(scored, event, score)
#' predict(fit, data.frame(score = c(0.2, 0.9)))
#' autoplot(fit)
#' @export
calibrate_venn <- function(
  data,
  truth,
  estimate,
  regions = NULL,
  ...,
  event = NULL,
  counts = NULL,
  cluster = NULL,
  weights = NULL,
  na_rm = FALSE
) {
  exchangeable <- "Its proof lets a new row change places with any of these, so
    each must be a like draw with a known label. Use calibrate_bins()."
  given <- shared_arguments(
    ...,
    .needs = c(
      calibration_needs,

      independent = exchangeable,
      alike = exchangeable,
      known = exchangeable,
      one_score = "It is defined for one event. Give one label's probability, or
   use calibrate_bins()."
    )
  )
  holdout <- open_holdout(given, "conformal")
  source <- read_source(holdout, na_rm)
  outcome <- score_outcome(source, event)
  rows <- rows_in_memory(source, outcome, holdout$layers, c("event", "score"))
  placed <- assign_disjoint(holdout$layers, rows$source, "Calibration")
  steps <- venn_steps(
    rows$source,
    rows$values,
    placed$region,
    length(region_names(placed$layers))
  )
  choices <- list(
    method = "venn-abers",
    guarantee = guarantee_of(bound_of(source))
  )
  table <- vctrs::df_list(steps[-1], estimate = merge_pair(steps), !!!choices)
  new_fit(
    "vouch_venn_fit",
    source,
    outcome,
    !!!choices,
    delta = NA_real_,
    n_steps = nrow(steps),
    events = count_events(rows$source, rows$outcome, rows$values),
    layers = placed$layers,
    table = with_region_columns(table, placed$layers, steps$region)
  )
}

#' @param region An integer vector: each row's region, of `size`.
#' @return A data frame of each step's `region`, scores, counts and
#'   probabilities.
#' @noRd
venn_steps <- function(source, values, region, size) {
  if (!is.null(source$counts) && source$n > most_dealt_rows) {
    refuse_size(
      source$n,
      most_dealt_rows,
      "rows",
      "Use calibrate_bins()."
    )
  }
  score <- read_scores(new_source(data.frame(x = values$score)), "x")
  event <- values$event
  members <- split(
    seq_along(score),
    new_factor(region, as.character(seq_len(size)))
  )
  stack_frames(Map(
    function(at, region) {
      at <- if (is.null(source$counts)) at else rep(at, source$counts[at])
      vctrs::data_frame(
        region = region,
        !!!cpp_venn_steps(score[at], event[at], thread_count())
      )
    },
    members,
    seq_len(size)
  ))
}
