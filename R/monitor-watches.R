# What a monitor watches of a fit that holds metrics to targets.

#' @export
reread.vouch_fit <- function(fit, holdout, na_rm) {
  specs <- fit_specs(fit)
  source <- read_values(
    holdout,
    specs,
    na_rm,
    has_labels(fit),
    may_be_empty = TRUE
  )
  values <- value_roles(spec_terms(specs))
  outcome <- if (has_labels(fit)) {
    outcome_as_fitted(fit, source, values = values)
  } else {
    no_outcome(values)
  }
  list(source = source, outcome = outcome)
}

#' @export
watch_list.vouch_metric_fit <- function(fit) {
  specs <- fit_specs(fit)
  trusted <- which(standing(fit)$status == 1)
  metrics <- spec_metrics(specs, saved_outcome(fit), "exact", TRUE)
  summed <- vapply(metrics, is_summed, NA)
  watches <- Map(
    function(spec, metric) {
      list(
        if (is.finite(spec$least)) {
          new_watch(metric, spec$least, trusted, FALSE)
        },
        if (is.finite(spec$most)) new_watch(metric, spec$most, trusted)
      )
    },
    specs[summed],
    metrics[summed]
  )
  required <- !is.na(vapply(specs, requirement_text, ""))
  list(
    watches = Filter(Negate(is.null), unlist(watches, recursive = FALSE)),
    unwatched = spec_names(specs[!summed & required])
  )
}

#' @export
watch_list.vouch_region_fit <- function(fit) {
  if (fit$method == "conformal") {
    refuse_watching_average()
  }
  watch_list.vouch_metric_fit(fit)
}
