# Which bound a source's rows get. No verb chooses one for itself.

#' @return The metric, with the name of the `bound` that it is tallied for.
#' @noRd
with_bound_name <- function(metric, source, method = NULL) {
  source <- source_for(source, metric)
  method <- method_of(source, method)
  plain <- is_independent(source) && is_plain(source$columns)
  metric$bound <- if (identical(metric$statistic, "ks")) {
    check_plain_for_ks(plain && !is_censored(source$columns))
    "ks"
  } else if (method == "approximate" || is_summed(metric)) {
    method
  } else if (plain && identical(metric$statistic, "auc")) {
    "dealt"
  } else {
    "approximate"
  }
  metric
}


#' The bound that a source's rows have earned for a metric
#'
#' Every limit, p-value, standard error and guarantee comes from one of these.
#' @param metric A list from [new_metric()]. The default is any share of rows.
#' @param ... What some kinds need: the `outcome` and the `layers`; the `alpha`
#'   of the conformal method; and `plans`, as in [bound_with_judge()].
#' @inheritParams method_of
#' @return A list from [bound_named()].
#' @noRd
bound_of <- function(
  source,
  metric = metric_named("error"),
  ...,
  method = NULL
) {
  source <- source_for(source, metric)
  sampling <- source$sampling
  metric <- with_bound_name(metric, source, method)
  bound <- own_bound(sampling, source, metric, ...)
  bound$unproved <- any(unlist(sampling[c(
    "out_of_fold",
    "estimated",
    "unproved"
  )]))
  bound
}


#' @export
own_bound.vouch_sampling <- function(sampling, source, metric, ...) {
  bound_named(metric$bound, rows = source$n, alpha = list(...)[["alpha"]])
}
