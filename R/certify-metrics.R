#' Certify a list of requirements in each region
#'
#' Takes held-out rows and targets such as a sensitivity of at least 0.8, and
#' checks each in each region. A check is `trusted` where its limits are within
#' the target, `untrusted` where they are outside it, and else `undecided`. A
#' region is trusted when all its checks are.
#'
#' @details `glance()` gives the verdict on the whole, [assert_trusted()] makes
#'   a gate of it, and `summary()` says what would settle each undecided check.
#'
#' Choose `threshold` without looking at these rows. To tune it on them and then
#' certify it voids the guarantee: [certify_threshold()] does both at once.
#'
#' `method = "anytime"` lets you add rows with `update()`, if each metric stays
#' constant. It has only the metrics that are means of bounded values, and so
#' none such as `auc`, `ks`, `slope` or `log_loss`. To watch for a change, use
#' [monitor_regions()].
#'
#' @section What delta protects:
#' | `adjust` | With probability `1 - delta` | Each limit is at |
#' |---|---|---|
#' | `"all"` | All limits on one side hold | `delta` over the table's rows |
#' | `"regions"` | Each trusted region meets all its targets | Holm's levels |
#' | `"none"` | Each limit holds, and so does a trusted verdict | `delta` |
#'
#' Choose by what you will do. To sign the model off as a whole or not at all,
#' take `"none"`. To use it only in the regions that pass, take `"regions"`. To
#' quote any row of the table, keep `"all"`. Each trusts all that the one above
#' it does.
#'
#' Outside `"all"`, a metric with no target costs the others nothing, and an
#' `untrusted` check holds only on its own. A lower and an upper limit hold
#' together with `1 - 2 delta`, and so does the finding that a target with two
#' ends is missed.
#'
#' @section A known population:
#' With `population`, the claim is about the rows that the labelled ones were
#' drawn from, and not about future ones. The limits narrow as the share that is
#' labelled grows, and a census has no margin.
#'
#' * With their *number*, the labelled rows must be a simple random sample of
#'   them. Every share of rows has finite-sample limits.
#' * With the *rows*, which include the labelled ones, each region's side of the
#'   threshold must be a simple random sample, at any rate; [draw_labels()]
#'   gives such a draw. Every metric of flags has finite-sample limits, and so
#'   has `oe`.
#'
#' So has a [mean_of()] a logical value. Other metrics are approximate. So is a
#' region that pools rows which were drawn at different rates: the column
#' `.weight` shows that, and is then used, so keep it.
#'
#' @section A cheap judge:
#' Where labels are dear, a second model or a rule can stand in for the truth on
#' many further rows. Name its column as `proxy`, and give those rows as
#' `unlabelled`; both tables need it. The labelled rows measure how the judge
#' errs, so it may be wrong in any way. A good judge narrows the limits, and a
#' useless one widens them by about a seventh. `labels_worth` is the number of
#' further labelled rows that would have done as much.
#'
#' With `method = "approximate"` the judge's weight is tuned on the labels, so a
#' good one gains more and a poor one costs next to nothing.
#'
#' The labelled rows must be a random sample, with no truth missing, and not
#' among the unlabelled. With `cluster`, no cluster may be in both tables. A
#' judge takes no weights, and does not help `auc`, `slope`, `log_loss` or
#' `flagged`. In [mean_of()] it takes the place of the `truth` column, unless
#' that has a `proxy` of its own.
#'
#' Where the judge failed on a row, give that row one fixed verdict, in both
#' tables. If `na_rm` thins them differently, the judge is not used. If its
#' verdicts differ plainly between them, nothing that uses it is decided.
#'
#' @inheritParams certify_regions
#' @param truth,estimate The columns of true labels, and of predicted classes or
#'   scores, as in [certify_regions()]. Leave out one that no metric needs.
#' @param require A list from [requirements()]. With `NULL`, the usual metrics
#'   get limits and no status.
#' @param method A string: `"exact"`, `"anytime"` or `"approximate"`.
#' @param by_label A flag. `TRUE` checks each requirement for each label, set
#'   against the rest, so that `sensitivity` is that label's recall.
#' @return A fit of class `vouch_metric_fit`; see [vouch_fit]. `predict()` is as
#'   [predict.vouch_region_fit()], and answers where every requirement is met;
#'   if no metric uses a predicted label, it gives only `.status` and `.region`.
#'   `tidy()` has a row for each region and metric:
#'
#'   * `region`, each `regions_by()` variable, and `metric`.
#'   * `n`, the rows that the metric is out of; `estimate`, `lower` and `upper`.
#'   * `requirement` and `status`, which are `NA` for a bare metric.
#'   * `n_needed`, the units of a fresh sample that would decide it with 80%
#'     power if the estimate is right; `rows_needed`, the region's rows that
#'     would hold them; and the `units` that it has now. The AUC's units are the
#'     rows of the rarer class.
#'   * With `proxy`, `labels_worth`. Then `delta`, `method` and `guarantee`.
#'   * `on_target`: does the estimate itself meet the requirement?
#'   * With `by_label`, the `label`.
#'   * In the rows for `oe`, the `expected` total of the estimates, and the
#'     `observed` one. Where rows are censored, weighted or judged,
#'     that is the total which gives the estimated ratio, and not a count.
#'     Clusters have neither, unless `cluster_cap = Inf`.
#' @references
#' Learned-Miller, E. and Thomas, P. S. (2019). A new confidence interval for
#' the mean of a bounded random variable. arXiv:1905.06208.
#'
#' Angelopoulos, A. N., Bates, S., Fannjiang, C., Jordan, M. I. and Zrnic, T.
#' (2023). Prediction-powered inference. *Science* 382, 669-674.
#' @examples
#' set.seed(1)
#' people <- data.frame(risk = rbeta(4000, 0.5, 3), sex = c("F", "M"))
#' people$died <- runif(4000) < people$risk
#'
#' certify_metrics(people, died, risk, regions_by(sex),
#'   threshold = 0.1,
#'   require = requirements(sensitivity >= 0.75, between(oe, 0.8, 1.25), auc)
#' )
#' @export
certify_metrics <- function(
  data,
  truth,
  estimate,
  regions = NULL,
  ...,
  require = NULL,
  method = c("exact", "anytime", "approximate"),
  delta = 0.05,
  event = NULL,
  threshold = 0.5,
  probability = TRUE,
  counts = NULL,
  cluster = NULL,
  cluster_cap = 1,
  weights = NULL,
  max_weight = NULL,
  proxy = NULL,
  unlabelled = NULL,
  na_rm = FALSE,
  adjust = c("all", "regions", "none"),
  by_label = FALSE,
  population = NULL,
  prevalence = NULL
) {
  given <- shared_arguments(...)
  method <- check_choice(method, c("exact", "anytime", "approximate"))
  check_requirements(require)
  check_flag(by_label)
  given <- as_amount(given, wants_amount(require))
  holdout <- open_holdout(given, method, NULL)
  specs <- if (!is.null(require)) freeze_specs(require, holdout$frame)
  priced <- !missing(threshold) && "net_benefit" %in% spec_names(specs)
  use <- c(given$use, priced = priced, by_label = by_label)
  hoping_for_plain_rows(holdout, na_rm, function(holdout) {
    read <- read_for_metrics(holdout, specs, use, na_rm)
    if (priced && isTRUE(is.na(read$outcome$threshold))) {
      specs <- lapply(specs, c, list(threshold = threshold))
    }
    method <- method_of(holdout)
    specs <- specs %||% standard_panel(read$outcome, method, by_label)
    choices <- list(
      specs = if (by_label) label_specs(specs, read$outcome) else specs,
      delta = delta,
      adjust = given$adjust,
      method = method,
      na_rm = na_rm
    )
    requirement_fit("vouch_metric_fit", read, choices)
  })
}

#' @rdname certify_metrics
#' @inheritParams update.vouch_region_fit
#' @export
update.vouch_metric_fit <- function(
  object,
  new_data,
  ...,
  na_rm = object$na_rm
) {
  local_call()
  check_no_dots(...)
  fit <- check_anytime(object, "certify_metrics(method = \"anytime\")")
  update_requirements(fit, new_data, na_rm)
}
