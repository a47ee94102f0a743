#' Calibrate scores as rows arrive
#'
#' Like [calibrate_bins()] with fixed `breaks`, but the intervals hold at all
#' times at once. Add rows with `update()`, look as often as you like, and stop
#' when they are narrow enough. The fit keeps only counts and a digest of the
#' last 100 batches, so with plain rows it does not grow.
#'
#' The regions are fixed by the first call; rows of a later group are outside.
#' Each bin's rate must stay constant: a good past would hide a bad present. To
#' watch for a change, certify `oe` with [certify_metrics()] and give that fit
#' to [monitor_regions()].
#'
#' @inheritParams calibrate_bins
#' @return A fit of class `vouch_bin_fit`, as from [calibrate_bins()].
#' @references
#' Gupta, C., Podkopaev, A. and Ramdas, A. (2020). *Distribution-free binary
#' classification: prediction sets, confidence intervals and calibration*.
#' @examples
#' batch <- function(n) {
#'   score <- runif(n)
#'   data.frame(score, event = runif(n) < score)
#' }
#' set.seed(1)
#' fit <- calibrate_online(batch(200), event, score, breaks = 0:4 / 4)
#' while (glance(fit)$epsilon > 0.1) fit <- update(fit, batch(200))
#' fit
#' @export
calibrate_online <- function(
  data,
  truth,
  estimate,
  regions = NULL,
  ...,
  breaks,
  delta = 0.05,
  tolerance = 0.05,
  event = NULL,
  counts = NULL,
  na_rm = FALSE,
  cluster = NULL,
  cluster_cap = 1,
  weights = NULL,
  max_weight = NULL,
  ratio = NULL
) {
  given <- shared_arguments(
    ...,
    .needs = c(
      calibration_needs,
      later_rows_needs,
      independent = "Its limits hold as rows are added, so each batch must be
   independent of the last.",
      one_score = "Its bins are fixed beforehand, on one score. Give one label's
   probability, or use calibrate_bins()."
    )
  )
  if (missing(breaks) || is.null(breaks)) {
    refuse(
      "argument",
      c(
        "{.arg breaks} is absent: online bins must be fixed beforehand.",
        i = "Give the edges, as in {.code breaks = seq(0, 1, 0.1)}."
      )
    )
  }
  plan <- plan_binning(NULL, breaks, NULL, delta, tolerance, ratio)
  holdout <- open_holdout(given, "anytime")
  source <- read_source(holdout, na_rm)
  bin_fit(
    source,
    score_outcome(source, event),
    holdout$layers,
    plan,
    na_rm = na_rm
  )
}

#' @rdname calibrate_online
#' @param object A fit from `calibrate_online()`.
#' @param new_data A data frame of further labelled rows, none used before.
#' @export
update.vouch_bin_fit <- function(object, new_data, ..., na_rm = object$na_rm) {
  local_call()
  check_no_dots(...)
  fit <- check_anytime(object, "calibrate_online()")
  plan <- c(
    fit[c("delta", "tolerance")],
    list(
      breaks = unique(fit$edges$value),
      resumed = TRUE,
      ratio = fit[["ratio"]]
    )
  )
  source <- read_source(
    reopen_holdout(fit, new_data),
    na_rm,
    may_be_empty = TRUE
  )
  bin_fit(
    source,
    outcome_as_fitted(fit, source),
    fit$layers,
    plan,
    na_rm = fit$na_rm,
    earlier = fit
  )
}
