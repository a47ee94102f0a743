#' Has the population moved?
#'
#' Compares a score, or any features, in new rows and in a reference such as the
#' holdout that was certified. It needs no labels. A p-value would fire on any
#' large sample, so each feature is held to a `tolerance` instead. The
#' population stability index (PSI) is given beside it.
#'
#' @section What is measured:
#' A feature's shift is the largest gap between the two samples' shares of rows.
#'
#' * For numbers and dates, the shares are those at or below each decile of the
#'   reference, and those strictly below it.
#' * For text, factors, logical values and SPSS or Stata labels, they are those
#'   of each category, and of all the categories that the reference lacks taken
#'   together. To compare grades in their order, give them as numbers.
#' * The share that is missing always counts too, so no row is left out.
#'
#' A shift of 0.1 is ten percentage points. In a normal feature, that is a move
#' of a quarter of a standard deviation, and a PSI of about 0.06.
#'
#' The PSI is the sum over bins of `(new - old) * log(new / old)`, where those
#' are the two shares. The bins are those of [cut()] at the reference's
#' [quantile()]s, or the categories, with one more for missing values. If all
#' the deciles are one value, it is a bin of its own. A bin that is empty in
#' just one sample counts there as half a row. The PSI has no limits and no
#' status.
#'
#' @section What is promised:
#' A feature is `trusted` where its shift is proved to be within `tolerance`,
#' and `untrusted` where it is proved to be beyond it. Each of these holds with
#' probability `1 - delta`.
#'
#' * Every `lower` limit holds, in all the features and periods at once. So
#'   every feature that is untrusted has truly moved that far.
#' * Any one `upper` limit holds, though not all at once. The verdict is trusted
#'   only if every feature is in every period, so it holds too.
#'
#' Deciles that were read off the compared rows would bias the limits. So a
#' tenth of the reference, and at most 5,000 rows, is set aside to fix the cuts
#' at which the limits are taken, and the categories that count as new. A change
#' between two cuts, or beyond the last, may be missed. That part is chosen by a
#' hash of the rows, so the result does not depend on R's random numbers. The
#' estimate and the PSI use all the rows, and the limits are widened where that
#' is needed to cover them.
#'
#' The rows must be independent, and the two samples must share none. Clusters,
#' weights and survey designs are not offered. Choose the periods before you
#' look: a job that compares each new month has a `delta` for each run.
#'
#' **This says that the inputs have moved, and nothing of whether the model got
#' worse.** A model may fail on inputs that look the same, and hold on ones that
#' have moved. When labels come, use [monitor_regions()].
#'
#' @inheritParams certify_regions
#' @param data,reference Data frames or dbplyr tables: the new rows, and those
#'   to compare them with. A database counts the new rows itself, but must send
#'   the reference's distinct rows.
#' @param features The columns to compare, as in `c(risk, age)`. Each must be of
#'   one type in both tables. The columns of `time` and `counts` are left out.
#' @param time `NULL`, or a column of `data` whose values are periods, as in
#'   [monitor_regions()]. Each period is compared with the whole reference.
#' @param tolerance A number between 0 and 1: the largest gap that is accepted.
#' @param counts `NULL`, or a column that says how many like rows each one
#'   stands for. It is used in `reference` too, if that has it.
#' @param na_rm A flag: should rows that have no `time` be left out?
#' @return A fit of class `vouch_sample_comparison`; see [vouch_fit].
#'   `autoplot()` draws each feature's shift and limits, period by period.
#'   `tidy()` has a row for each period and feature:
#'
#'   * `period`, which is `NA` with no `time`; `feature`; and the new rows, `n`.
#'   * The shift's `estimate`, its `lower` and `upper` limits, and its `status`.
#'   * `psi`.
#'   * `where` the gap is largest, such as `<= 42`, a category or `(missing)`;
#'     and the `share` of the new rows and the `reference_share` there.
#' @references
#' Yurdakul, B. and Naranjo, J. (2020). Statistical properties of the population
#' stability index. *Journal of Risk Model Validation* 14, 89-100.
#' @examples
#' set.seed(1)
#' loans <- function(n, age) {
#'   data.frame(risk = rbeta(n, 1, 9), age = round(rnorm(n, age, 10)))
#' }
#' holdout <- loans(3000, 45)
#' this_year <- cbind(loans(4000, c(45, 39)), half = c("2026-1", "2026-2"))
#'
#' moved <- compare_samples(this_year, holdout, c(risk, age), time = half)
#' moved
#' autoplot(moved)
#' @export
compare_samples <- function(
  data,
  reference,
  features,
  ...,
  time = NULL,
  tolerance = 0.1,
  delta = 0.05,
  counts = NULL,
  na_rm = FALSE
) {
  given <- shared_arguments(
    ...,
    .needs = c(
      independent = "Its limits are for two samples of independent rows.",
      alike = "Its limits are for two samples of independent rows."
    )
  )
  check_rate(tolerance)
  if (missing(reference)) {
    check_data(arg = "reference")
  }
  roles <- c(rlang::enquos(time = time), given$roles)
  read <- read_samples(data, reference, rlang::enquo(features), roles, na_rm)
  source <- read$source
  reference <- read$reference
  features <- names(rows_of(reference))
  aside <- set_aside(reference, hashable(rows_of(reference)))$aside
  periods <- read$time$periods
  shifts <- lapply(features, function(name) {
    shift <- count_shift(source, reference, aside, name, read$time)
    levels <- shift_levels(
      delta,
      length(features) * length(periods),
      most_gaps(shift, tolerance)
    )
    list(
      table = measure_shift(shift, levels, tolerance),
      note = c(shift$note, range_note(shift, name, tolerance))
    )
  })
  found <- vctrs::vec_interleave(!!!lapply(shifts, `[[`, "table"))
  new_fit(
    "vouch_sample_comparison",
    source,
    no_outcome(),
    tibble::new_tibble(vctrs::df_list(
      period = rep(periods, each = length(features)),
      feature = rep(features, length(periods)),
      found[c("n", "estimate", "lower", "upper")],
      status = status_within(found, most = tolerance),
      found[c("psi", "where", "share", "reference_share")]
    )),
    events = 0,
    delta = delta,
    tolerance = tolerance,
    method = "exact",
    guarantee = guarantee_of(bound_of(source)),
    layers = everywhere(),
    n_reference = reference$n,
    reference_fingerprint = fingerprint_of(reference, NULL),
    cautions = reference$cautions,
    notes = c(reference$notes, unlist(lapply(shifts, `[[`, "note")))
  )
}

#' @return A string, if the reference does not cover a feature's values. Those
#'   beyond the top decile look alike to the cuts, however far they go.
#' @noRd
range_note <- function(shift, name, tolerance) {
  if (isTRUE(shift$lone > tolerance / 2)) {
    return(say(
      "The reference is too small for the many categories of {name}, so some
       look new by chance. Merge the rare ones, or give numbers as numbers."
    ))
  }
  most <- max(0, shift$outside)
  if (most > tolerance) {
    say(
      "Up to {format_percent(most, 0, 0)} of the values of {name} are outside
       the reference's range."
    )
  }
}
