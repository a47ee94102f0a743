#' Calibrate scores, with a guarantee
#'
#' Sorts any model's scores into bins, and gives each bin's rate of events with
#' an interval. The intervals hold together, whatever the model and the data.
#' Each is for its bin's average, not for one person.
#'
#' @section Bins:
#' * By default each region's bins hold about equal numbers of rows, with no
#'   split. Each edge is then one of the scores. If one row has that score, the
#'   row is left out; if several do, they are a bin of their own. Nothing is
#'   proved of a score that was left out, so a new row with exactly that score
#'   gets the interval 0 to 1.
#' * With `split`, a random share of the rows sets the edges and the rest are
#'   counted. This covers every score, so prefer it for discrete scores with
#'   many values. With `cluster` and no `breaks`, the clusters are always
#'   split, by default a fifth for the edges.
#' * `breaks` fixes the edges. Bins are closed on the right, and the first holds
#'   its left end too.
#'
#' @section Verdicts:
#' Where every score lies in 0 to 1, each bin gets a verdict on the original
#' scores. It is `calibrated` if its limits are within `tolerance` of its mean
#' score, `miscalibrated` if they are wholly further than that, and else
#' `undecided`. This is about the bin's average: within a wide bin, scores that
#' are too high can offset scores that are too low.
#'
#' Where events are rare, scores that are several times too low are still within
#' the tolerance. So each bin also has `oe`, its rate over its mean score; and a
#' bin is `miscalibrated` where the limits of that are wholly outside 0.8 to
#' 1.25. It is at best `undecided` where the estimate is outside those, and the
#' limits leave out 1. `ratio` judges by `oe` alone, which suits a rare event.
#'
#' @section Many labels:
#' `estimate` may select one column of probabilities for each label, as in
#' [certify_sets()]. The top probability is then calibrated within each
#' predicted label, or with `by_label = FALSE` over all of them, and the event
#' is that the top label is right. With `event`, that label's probability is
#' calibrated against the rest. These need a data frame.
#'
#' @inheritParams certify_regions
#' @param data A data frame of held-out rows, a dbplyr table or a survey design.
#'   Its groups, if any, are the regions.
#' @param estimate The column of scores, on any scale; higher need not mean more
#'   likely.
#' @param regions A set from [regions()] or [regions_by()] that do not overlap.
#'   `NULL` is all the rows, or the groups of `data`.
#' @param bins A whole number of bins for each region. By default it is the cube
#'   root of the region's rows, up to 100. It is never more than half the rows.
#' @param breaks A rising numeric vector of edges that spans every score, chosen
#'   without looking at these rows.
#' @param split `NULL`, or a number between 0 and 1: the share of rows that sets
#'   the edges.
#' @param bound A string: `"exact"` limits; the wider `"bernstein"` bound, for
#'   plain rows; or `"approximate"` large-sample limits.
#' @param tolerance A number between 0 and 1: how far a bin's mean score may be
#'   from its true rate and still be called calibrated.
#' @param ratio `NULL`, or a number such as 0.8, in place of `tolerance`: a bin
#'   is calibrated where its observed over expected is from that to its inverse.
#' @param by_label A flag, for many labels. `FALSE` pools the predicted labels.
#' @return A fit of class `vouch_bin_fit`; see [vouch_fit] and
#'   [predict.vouch_probability_fit()]. `tidy()` has a row for each bin:
#'
#'   * `region`, and each `regions_by()` variable.
#'   * `bin`, a label that shows which ends are closed; `from` and `to`.
#'   * `n`, `events`, the calibrated `estimate`, `lower` and `upper`.
#'   * `delta`, `method`, `guarantee`, `verdict` and `tolerance`.
#'   * `mean_score`, and for probabilities `oe` with `oe_lower` and `oe_upper`:
#'     the estimate and its limits over `mean_score`, or with `prevalence` over
#'     the limits of that. Then `units`; the verdict
#'     as a `status`; and `on_target`, which judges the estimate alone.
#'
#'   In `glance()`, `epsilon` is the furthest that any estimate may be from its
#'   true rate, and `mean_width` is over the rows. `n_on_edge`, `n_outside` and
#'   `n_split` count the rows in no bin: those whose score is itself an edge,
#'   those in no region, and those spent on edges.
#' @references
#' Gupta, C., Podkopaev, A. and Ramdas, A. (2020). *Distribution-free binary
#' classification: prediction sets, confidence intervals and calibration*.
#'
#' Gupta, C. and Ramdas, A. (2022). *Top-label calibration and
#' multiclass-to-binary reductions*.
#' @examples
#' set.seed(1)
#' scored <- data.frame(score = runif(5000))
#' scored$event <- runif(5000) < scored$score^2
#'
#' fit <- calibrate_bins(scored, event, score, bins = 8)
#' fit
#' predict(fit, data.frame(score = c(0.2, 0.9)))
#' @export
calibrate_bins <- function(
  data,
  truth,
  estimate,
  regions = NULL,
  ...,
  delta = 0.05,
  bins = NULL,
  breaks = NULL,
  split = NULL,
  bound = c("exact", "bernstein", "approximate"),
  tolerance = 0.05,
  event = NULL,
  counts = NULL,
  na_rm = FALSE,
  cluster = NULL,
  cluster_cap = 1,
  weights = NULL,
  max_weight = NULL,
  ratio = NULL,
  by_label = TRUE,
  prevalence = NULL
) {
  given <- shared_arguments(..., .needs = calibration_needs)
  bound <- check_method(bound, c("exact", "bernstein", "approximate"), 2)
  plan <- plan_binning(bins, breaks, split, delta, tolerance, ratio)
  check_flag(by_label)
  opened <- open_scores(given, bound, by_label)
  holdout <- opened$holdout
  plan <- fit_plan_to_rows(plan, holdout)
  source <- read_source(holdout, na_rm)
  outcome <- score_outcome(source, if (is.null(opened$reduction)) event)
  bin_fit(
    settled_source(source, outcome),
    outcome,
    holdout$layers,
    plan,
    reduction = opened$reduction
  )
}

fit_plan_to_rows <- function(plan, holdout) {
  columns <- holdout$columns
  lazy <- !is.null(holdout$db)
  counted <- !is.null(columns$counts) && is.null(columns$cluster)
  if (!is.null(plan$split) && any(lazy, counted)) {
    refuse(
      "needs_rows",
      c(
        "{.arg split} needs one row a case in memory, not counts or a database
         table.",
        i = "Leave it out, or give {.arg breaks}."
      )
    )
  }
  if (is.null(plan$breaks) && lazy && !is_plain(columns)) {
    refuse_needs_rows(
      "Placing the edges with `cluster` or `weights`",
      "Or give `breaks`."
    )
  }
  # Rows that depend on each other may not both place an edge and be counted.
  if (is.null(plan$breaks) && !is.null(columns$cluster)) {
    plan$split <- plan$split %||% 0.2
  }
  plan
}
