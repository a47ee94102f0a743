#' Calibrate scores as rows arrive
#'
#' Like [calibrate_bins()] with fixed `breaks`, but the intervals hold at all
#' times at once. Add rows with `update()`, look as often as you like, and stop
#' when they are narrow enough. The fit keeps only counts, so it does not grow.
#'
#' The regions are fixed by the first call; rows of a later group are outside.
#'
#' @inheritParams calibrate_bins
#' @return A fit of class `vouch_bin_fit`, as from [calibrate_bins()].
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
  na_rm = FALSE
) {
  check_no_dots(...)
  if (missing(breaks) || is.null(breaks)) {
    refuse(
      "argument",
      c(
        "{.arg breaks} is absent: online bins must be fixed beforehand.",
        i = "Give the edges, as in {.code breaks = seq(0, 1, 0.1)}."
      )
    )
  }
  plan <- plan_binning(NULL, breaks, NULL, delta, tolerance)
  frame <- check_data(data, lazy = TRUE)
  columns <- pick_holdout(
    frame,
    rlang::enquo(truth),
    rlang::enquo(estimate),
    rlang::enquo(counts)
  )
  layers <- freeze_regions(regions, data, frame, columns$truth)
  rows <- read_holdout(data, frame, columns, layers, na_rm, plan)
  fit <- count_bins(
    rows,
    columns,
    layers,
    plan,
    event,
    "anytime",
    "anytime"
  )$fit
  fit$na_rm <- na_rm
  with_bin_table(fit)
}

#' @rdname calibrate_online
#' @param object A fit from `calibrate_online()`.
#' @param new_data A data frame of further labelled rows, none used before.
#' @export
update.vouch_bin_fit <- function(object, new_data, ..., na_rm = object$na_rm) {
  check_no_dots(...)
  fit <- check_anytime(object, "calibrate_online()")
  frame <- check_data(new_data, lazy = TRUE, arg = "new_data")
  rows <- read_holdout(
    new_data,
    frame,
    fit$columns,
    fit$layers,
    na_rm,
    list(breaks = unique(fit$edges$value)),
    may_be_empty = TRUE
  )
  fit$labels <- name_unseen_label(fit$labels, rows, fit$columns$truth)
  with_bin_table(
    count_slots(add_rows(fit, rows), rows, bin_region(fit, rows))$fit
  )
}
