#' Calibrate scores for a shifted population
#'
#' Like [calibrate_bins()], for a target population whose features are spread
#' differently from those of the labelled rows. The chance of the event, given
#' the features, must be the same in both, and every kind of target row must be
#' possible among the labelled ones.
#'
#' @details
#' Give the density ratio of target to source in one of two ways.
#'
#' * Known `weights`, with `max_weight`, give a finite-sample guarantee.
#'   `max_weight` is the largest weight in the population. The sample's own
#'   largest will not do: it misses a rare, heavy stratum. An expression that
#'   looks at the other rows, such as `w / mean(w)`, makes them estimated. So
#'   does `estimated(w)`, which is for a column that you fitted on these rows.
#' * `unlabelled` target rows and their `features` let a ridge logistic
#'   regression estimate the weights. Nothing is then proved, even if the
#'   estimates are right, since their largest is the sample's: the guarantee is
#'   `approximate`. `max_weight`, if given, caps the estimates.
#'
#' A warning says when the overlap is poor: when the effective sample size is
#' under a tenth of the rows, or over 5% of the target rows would weigh more
#' than any labelled row.
#'
#' @inheritParams calibrate_bins
#' @param data A data frame of held-out rows from the source population.
#' @param weights A column, or an expression in the columns: each row's density
#'   ratio, up to a constant factor.
#' @param max_weight A positive number: a bound on every possible weight.
#' @param unlabelled A data frame of rows from the target population.
#' @param features The columns that shift, chosen as in [dplyr::select()]:
#'   numbers, dates or categories.
#' @return A fit of class `vouch_bin_fit`, as from [calibrate_bins()]. Its
#'   `estimate` is weighted, while `n` and `events` count rows. `tidy()` and
#'   `glance()` also have the effective sample size, `n_effective`.
#' @references
#' Gupta, C., Podkopaev, A. and Ramdas, A. (2020). *Distribution-free binary
#' classification: prediction sets, confidence intervals and calibration*.
#' @examples
#' set.seed(1)
#' source <- data.frame(score = runif(4000), urban = runif(4000) < 0.2)
#' source$event <- runif(4000) < source$score * ifelse(source$urban, 1, 0.6)
#'
#' # The target is half urban.
#' calibrate_shift(source, event, score,
#'   weights = ifelse(urban, 0.5 / 0.2, 0.5 / 0.8), max_weight = 2.5, bins = 5
#' )
#' @export
calibrate_shift <- function(
  data,
  truth,
  estimate,
  ...,
  delta = 0.05,
  weights = NULL,
  max_weight = NULL,
  unlabelled = NULL,
  features = NULL,
  bins = NULL,
  breaks = NULL,
  tolerance = 0.05,
  event = NULL,
  na_rm = FALSE,
  regions = NULL,
  ratio = NULL
) {
  given <- shared_arguments(
    ...,
    .needs = c(
      calibration_needs,
      rows = "Each row is weighted by its own features.",
      independent = "Its weights carry independent rows to another population.",
      known = "Its weights are for the shift alone.",
      one_score = "Give one label's probability."
    )
  )
  plan <- plan_binning(bins, breaks, NULL, delta, tolerance, ratio)
  weights <- given$roles$weights
  features <- rlang::enquo(features)
  known <- !rlang::quo_is_null(weights)
  check_shift_settings(known, max_weight, unlabelled, features)
  holdout <- open_holdout(
    replace(given, "max_weight", list(NULL)),
    roles = given$roles[c("truth", "estimate")]
  )
  shift <- if (known) {
    known_weights(holdout, weights, max_weight, na_rm)
  } else {
    estimated_weights(holdout, features, unlabelled, max_weight, na_rm)
  }
  source <- shift$source
  source$sampling$unproved <- !shift$fixed
  outcome <- score_outcome(source, event)
  effective <- effective_size(source$weight / source$sampling$max_weight)
  check_overlap(effective, source$n, shift$beyond)
  bin_fit(
    source,
    outcome,
    holdout$layers,
    plan,
    method = "weighted",
    n_dropped = source$dropped$n + shift$dropped,
    max_weight = source$sampling$max_weight,
    n_effective = effective
  )
}

check_shift_settings <- function(known, max_weight, unlabelled, features) {
  estimating <- c(!is.null(unlabelled), !rlang::quo_is_null(features))
  if (any(estimating == known)) {
    refuse(
      "argument",
      "Give either {.arg weights} and {.arg max_weight}, or
                        {.arg unlabelled} and {.arg features}."
    )
  }
  if (known && is.null(max_weight)) {
    refuse_no_max_weight()
  }
  if (!is.null(max_weight)) check_positive(max_weight)
}

effective_size <- function(weight) {
  sum(weight)^2 / sum(weight^2)
}

#' @param beyond The share of target rows that outweigh every labelled row.
#' @noRd
check_overlap <- function(effective, n, beyond) {
  thin <- effective < n / 10
  if (thin || beyond > 0.05) {
    caution(
      "overlap",
      c(
        "The source and the target overlap poorly.",
        x = if (thin) "The {n} rows count for only {effective}.",
        x = if (beyond > 0.05) {
          "{share} of the target rows are unlike any labelled row."
        },
        i = "Label some rows from the target, or narrow it."
      ),
      n = format_count(n),
      effective = format_count(effective),
      share = format_percent(beyond)
    )
  }
}
