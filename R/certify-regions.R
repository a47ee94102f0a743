#' Certify a model's error in each region
#'
#' Takes held-out labels and any model's predictions, and says in which regions
#' the error is provably at most `alpha`.
#'
#' @details
#' The rows must be unseen by the model, and from the population that it will
#' meet. If they are not independent, or do not count alike, say so; see
#' [sampling]. The promise is about each region's average, and does not
#' pass down to its subgroups.
#'
#' * `"exact"` gives Clopper-Pearson bounds. Adding rows and testing again voids
#'   them.
#' * `"anytime"` gives wider bounds that hold however often you add rows with
#'   `update()`. The regions are fixed by the first call; rows of a later group
#'   are outside. Each rate must stay constant: a good past would hide a bad
#'   present. To watch for a change, use [monitor_regions()].
#' * `"conformal"` trusts a region whose observed error is a little below
#'   `alpha`. Its promise holds only on average over samples, so it has no error
#'   bounds.
#' * `"approximate"` gives large-sample limits, of which nothing is proved.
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
#' @inheritSection certify_metrics What delta protects
#' @inheritSection certify_metrics A known population
#' @inheritSection certify_metrics A cheap judge
#' @inheritParams sampling
#' @param data A data frame of held-out rows; a dbplyr table, of which only
#'   counts are fetched; or a design of the survey package. Its groups, if any,
#'   are the regions.
#' @param truth The column of true labels: logical, 0/1, factor or character.
#'   Blank text is missing. Or an outcome from [event_by()] or [amount()].
#' @param estimate The column of predicted classes, or of probabilities of the
#'   event, or of predicted amounts. For many labels it may select a probability
#'   for each, as in [certify_sets()]; the likeliest is then predicted.
#' @param regions A set from [regions()] or [regions_by()]. `NULL` is all the
#'   rows, or the groups of `data`. A fit from [discover_regions()] stands for
#'   its rules, which must then meet fresh rows.
#' @param ... Not used; the arguments after it must be named.
#' @param alpha A number between 0 and 1: the error rate that you tolerate.
#' @param delta A number above 0 and at most 0.5: the chance that the sample
#'   misleads.
#' @param metric A character vector of the rates to bound.
#' @param method A string: `"exact"`, `"anytime"`, `"conformal"` or
#'   `"approximate"`.
#' @param event The label that is the event. By default it is the level that a
#'   column `.pred_<level>`, `prob.<level>` or `<level>` names, else `TRUE` or
#'   1; it is never guessed from the order of levels.
#' @param threshold A number. The event is predicted above it.
#' @param counts A column of whole numbers: how many rows each row stands for.
#'   These are not survey weights.
#' @param na_rm A flag. `TRUE` drops incomplete rows, and the fit says how many;
#'   with `FALSE` they are an error.
#' @param probability A flag. `FALSE` says that `estimate` is a score on any
#'   scale, such as a marker, and that `threshold` is on that scale.
#' @param proxy A column that stands in for `truth`: a judge's label, or its
#'   probability of the event.
#' @param unlabelled A data frame or a dbplyr table of further rows, which have
#'   `proxy` but no truth.
#' @param adjust A string: what `delta` protects. It is `"all"` the limits,
#'   the trusted `"regions"`, or with `"none"` each limit and the verdict.
#' @param population `NULL`; the number of rows that the labelled ones were
#'   drawn from; or those rows, with their estimates, as a data frame or a
#'   dbplyr table.
#' @return A fit of class `vouch_region_fit`; see [vouch_fit] and
#'   [predict.vouch_region_fit()]. `tidy()` has these columns:
#'
#'   * `region`, and each `regions_by()` variable (as `by_<name>` where its name
#'     is taken).
#'   * `n`, `errors` and their ratio `error`, which is `NA` when `n` is 0.
#'   * `error_lower`, `error_upper` and `status`.
#'   * `n_needed`: for an undecided region, the units that would decide it
#'     with 80% power if its rate is right (or with no errors, if it is empty).
#'     Like `n`, it counts only those that the metric is out of. It is the size
#'     of a fresh sample, or for `"anytime"` the total. It is `Inf` at a rate of
#'     `alpha`.
#'   * `alpha`, `delta`, `method`, `guarantee` and `metric`.
#'   * With two labels or an event, the region's `events` and `flagged` rows.
#'   * `rows_needed`, the rows that would hold `n_needed`; and `units`. A
#'     grouping variable with one of these four names keeps it, and the column
#'     gets a dot in front.
#'   * With `proxy`, `labels_worth`.
#'   * `on_target`: is `error` itself at most `alpha`?
#' @references
#' Ananthakrishnan, N. (2021). *Identifying Regions of Trusted Predictions*.
#'
#' Clopper, C. J. and Pearson, E. S. (1934). The use of confidence or fiducial
#' limits illustrated in the case of the binomial. *Biometrika* 26, 404-413.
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
  method = c("exact", "anytime", "conformal", "approximate"),
  event = NULL,
  threshold = 0.5,
  counts = NULL,
  na_rm = FALSE,
  probability = TRUE,
  cluster = NULL,
  cluster_cap = 1,
  weights = NULL,
  max_weight = NULL,
  proxy = NULL,
  unlabelled = NULL,
  adjust = c("all", "regions", "none"),
  population = NULL,
  prevalence = NULL
) {
  given <- shared_arguments(...)
  metric <- check_error_metric(metric, several = TRUE)
  method <- check_method(
    method,
    c("exact", "anytime", "conformal", "approximate"),
    3
  )
  if (method == "conformal" && given$adjust != "all") {
    refuse_combination(
      "`adjust`",
      "the conformal method",
      "That method has no `delta` to share."
    )
  }
  holdout <- open_holdout(given, method)
  choices <- list(
    alpha = alpha,
    delta = delta,
    adjust = given$adjust,
    metric = metric,
    method = method_of(holdout),
    na_rm = na_rm
  )
  hoping_for_plain_rows(holdout, na_rm, function(holdout) {
    read <- read_for_metrics(holdout, fit_specs(choices), given$use, na_rm)
    requirement_fit("vouch_region_fit", read, choices)
  })
}

#' @rdname certify_regions
#' @param object A fit made with `method = "anytime"`.
#' @param new_data A data frame of further labelled rows. A batch that seems to
#'   repeat one of the last 100 gives a warning. A cluster that came before is
#'   an error.
#' @export
update.vouch_region_fit <- function(
  object,
  new_data,
  ...,
  na_rm = object$na_rm
) {
  local_call()
  check_no_dots(...)
  fit <- check_anytime(object, "certify_regions(method = \"anytime\")")
  update_requirements(fit, new_data, na_rm)
}
