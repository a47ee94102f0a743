# What a monitor watches of a fit that holds metrics to targets.

#' @export
reread.vouch_fit <- function(fit, holdout, na_rm) {
  specs <- fit_specs(fit)
  source <- read_values(
    holdout,
    specs,
    na_rm,
    reads_a_model(fit),
    may_be_empty = TRUE
  )
  list(source = source, outcome = outcome_again(fit, source, specs))
}

#' @export
watch_list.vouch_metric_fit <- function(fit) {
  # A monitor that was begun before format 4 keeps the claims that it had.
  watch_specs(fit, !isTRUE(fit$only_trusted))
}

#' @param every A flag: is each requirement watched, or only where it was met?
#' @return What [watch_list()] gives.
#' @noRd
watch_specs <- function(fit, every) {
  specs <- fit_specs(fit)
  metrics <- spec_metrics(specs, saved_outcome(fit))
  # A monitor that was begun before format 4 shows only what it can bet on.
  shown <- vapply(metrics, is_summed, NA) | !isTRUE(fit$only_trusted)
  met <- matrix(every | passed_rows(fit), length(specs))
  # And before format 3, those were of the regions that met every one.
  if (isTRUE(fit$whole_regions)) {
    met[, colSums(!met & has_target(specs)) > 0] <- FALSE
  }
  watches <- lapply(which(shown), function(i) {
    spec_watches(specs[[i]], metrics[[i]], which(met[i, ]))
  })
  list(
    watches = unlist(watches, recursive = FALSE),
    unwatched = unique(spec_names(specs[!shown | !has_target(specs)]))
  )
}

#' @export
watch_list.vouch_region_fit <- function(fit) {
  if (fit$method == "conformal") {
    refuse_watching_average()
  }
  watch_specs(fit, every = FALSE)
}

#' @param regions The numbers of the regions in which a requirement is watched.
#' @param ... Passed to [new_watch()].
#' @return A list with a watch for each end of its target.
#' @noRd
spec_watches <- function(spec, metric, regions, ...) {
  name <- spec_titles(list(spec), spec$name)
  c(
    if (is.finite(spec$least)) {
      list(new_watch(metric, spec$least, regions, FALSE, name, ...))
    },
    if (is.finite(spec$most)) {
      list(new_watch(metric, spec$most, regions, TRUE, name, ...))
    }
  )
}
