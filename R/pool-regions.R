#' What holds across sites, and at a new one
#'
#' Takes a fit whose regions are sites, such as hospitals, schools or branches,
#' and pools each metric by a random-effects meta-analysis. It says how much the
#' sites differ, gives each a steadier estimate by borrowing from the others,
#' and says what to expect at a site that was not in the study.
#'
#' @details All of it is approximate. It assumes that a new site is drawn as
#'   these were, and that the sites' true values are roughly normal on the
#'   pooling scale. That is the logit for a metric from 0 to 1, the log for one
#'   from 0 up, and else the metric's own. It needs five sites or more, and the
#'   metafor package, which estimates their spread by REML.
#'
#' A small site's standard error follows its estimate, which would bias the
#' average. So each site's variance is the one that it would have at the
#' average, or as near it as its rows allow.
#' With large sites, the result is close to that of `metafor::rma()` on
#' the estimates and standard errors of `tidy(fit, conf.int = TRUE)`.
#'
#' The verdict is of a new site. Its limits are Higgins, Thompson and
#' Spiegelhalter's prediction interval, with a spread no smaller than the study
#' could have detected. Otherwise they take the spread as known, so they miss a
#' little more often than they aim to. The fit says so where the largest
#' plausible spread would undo a trusted verdict.
#'
#' A site's own limits and its `conf.int` do allow for that largest spread. It
#' is not trusted if its own estimate is off target, nor untrusted if that is on
#' target. For a guarantee about one site, use the fit that was pooled.
#'
#' `delta` and `adjust` are those of `fit`. Unless `adjust` is `"none"`, a new
#' site's limits share `delta` among the metrics.
#'
#' Sites that expect under one event each cannot show how much they differ. The
#' spread is then underestimated, and the limit on the side of fewer events may
#' miss a third of the time.
#'
#' A site with no events or one row still counts. One with no estimate, such as
#' an AUC without events, is left out of that metric and is named.
#' @param fit A fit from [certify_metrics()] or [certify_regions()], whose
#'   regions come from one call of [regions_by()].
#' @return A fit of class `vouch_pooled_fit`; see [vouch_fit]. `autoplot()`
#'   draws a forest plot. `tidy()` has a row for each site and metric, and then
#'   for the regions `"average"` and `"new"`:
#'
#'   * `region`, each `regions_by()` variable, and `metric`.
#'   * `estimate`, which for a site is shrunken toward the average; its
#'     one-sided `lower` and `upper` limits; and its `status`.
#'   * `tau`, the standard deviation of the sites' true values on the pooling
#'     scale, and its upper limit `tau_upper`.
#'   * `n`, and the site's own estimate as `unpooled`.
#'   * `requirement`, `delta`, `method` and `guarantee`; and with `by_label`,
#'     the `label`.
#'
#'   With `conf.int = TRUE`, the rows for `"new"` have the usual prediction
#'   interval.
#' @references
#' Higgins, J. P. T., Thompson, S. G. and Spiegelhalter, D. J. (2009). A
#' re-evaluation of random-effects meta-analysis. *Journal of the Royal
#' Statistical Society A* 172, 137-159.
#'
#' Debray, T. P. A. and others (2019). A framework for meta-analysis of
#' prediction model studies with binary and time-to-event outcomes. *Statistical
#' Methods in Medical Research* 28, 2768-2786.
#'
#' Viechtbauer, W. (2010). Conducting meta-analyses in R with the metafor
#' package. *Journal of Statistical Software* 36(3).
#' @examplesIf rlang::is_installed("metafor")
#' set.seed(1)
#' cohort <- data.frame(hospital = 1:12, risk = rbeta(4800, 2, 8))
#' shift <- rnorm(12, 0, 0.2)[cohort$hospital]
#' cohort$died <- runif(4800) < plogis(qlogis(cohort$risk) + shift)
#'
#' sites <- certify_metrics(cohort, died, risk, regions_by(hospital),
#'   require = requirements(between(oe, 0.67, 1.5))
#' )
#' pool_regions(sites)
#' @export
pool_regions <- function(fit) {
  local_call()
  fit <- check_sites(if (!missing(fit)) as_fit(fit))
  rlang::check_installed("metafor", "to pool regions.")
  specs <- fit_specs(fit)
  sites <- region_names(fit$layers)
  errors <- std_errors_of(fit)
  levels <- pooled_levels(fit$delta, fit$adjust, length(sites), length(specs))
  rows <- vctrs::vec_interleave(
    !!!lapply(seq_along(specs), function(i) {
      at <- seq(i, nrow(errors), by = length(specs))
      pooled_checks(errors[at, ], fit$table$n[at], specs[[i]], levels)
    })
  )
  region <- rep(seq_len(length(sites) + 2), each = length(specs))
  table <- with_region_columns(
    vctrs::df_list(
      rows[!names(rows) %in% c("std_errors", "fragile", "label")],
      delta = fit$delta,
      method = "pooled",
      guarantee = "approximate",
      label = rows[["label"]]
    ),
    fit$layers,
    replace(region, region > length(sites), NA)
  )
  table$region <- c(sites, names(pooled_regions))[region]
  derived_fit(
    "vouch_pooled_fit",
    fit,
    table,
    !!!unclass(fit)[c("delta", "adjust", "layers", "threshold")],
    specs = specs,
    method = "pooled",
    guarantee = "approximate",
    shown = pooled_regions,
    std_errors = rows$std_errors,
    fragile = any(rows$fragile),
    missed_at = unique(fit$table$region[fit$table$status %in% "untrusted"])
  )
}

#' @param fit A checked fit, or `NULL`.
#' @noRd
check_sites <- function(fit) {
  if (!class(fit)[[1]] %in% pooled_classes) {
    refuse(
      "argument",
      "{.arg fit} must come from {.fn certify_metrics} or
       {.fn certify_regions}."
    )
  }
  if (length(fit$layers) > 1) {
    refuse(
      "overlap",
      c(
        "These regions may overlap, and sites must share no row.",
        i = "Fit again with one {.fn regions_by}, as in
             {.code regions_by(hospital)}."
      )
    )
  }
  if (!is.null(fit$sampling$prevalence)) {
    refuse_combination(
      "A fit with `prevalence`",
      "pooling",
      "Its regions share their cases and controls, and one prevalence. Pool the
       sensitivity, the specificity or the AUC from a fit without it."
    )
  }
  if (has_ks(fit)) {
    refuse_combination(
      "`ks`",
      "pooling",
      "Each site's estimate is too high, and so their average would be. Pool
       `gini` or `auc`."
    )
  }
  units <- matrix(later_column(fit$table, "units"), length(fit_specs(fit)))
  shared <- rowSums(units, na.rm = TRUE) > fit$sampling$clusters
  if (!is.null(fit$columns$cluster) && any(shared)) {
    refuse(
      "overlap",
      c(
        "Some clusters of {.field {name}} are in several regions, and sites must
         share none.",
        i = "Keep each cluster's rows from one site. If the ids start again at
             each site, join the site's name to them."
      ),
      name = fit$columns$cluster
    )
  }
  fit
}

#' @param errors A data frame from [new_std_errors()], with a row for each site.
#' @param n A double vector: each site's rows.
#' @param spec A list: the metric's `name` and its targets.
#' @param levels A list from [pooled_levels()].
#' @return A data frame with a row for each site, and then for the average and
#'   for a new one. A trusted new site is `fragile` if the largest plausible
#'   spread would undo that.
#' @noRd
pooled_checks <- function(errors, n, spec, levels) {
  pooled <- pool_sites(errors, spec, levels)
  status <- claim_status(spec, pooled)
  if (has_target(list(spec))) {
    own <- is_on_target(c(errors$estimate, NA, NA), spec$least, spec$most)
    # Borrowing may not overrule what a site's own rows point to.
    overruled <- (status == "trusted" & !own) | (status == "untrusted" & own)
    status[is.na(status) | overruled %in% TRUE] <- "undecided"
  }
  new <- seq_along(status) == length(status)
  vctrs::data_frame(
    metric = spec$name,
    pooled[c("estimate", "lower", "upper")],
    status = status,
    pooled[c("tau", "tau_upper")],
    n = c(n, sum(n[!is.na(pooled$estimate[seq_along(n)])]), NA),
    unpooled = c(errors$estimate, NA, NA),
    requirement = requirement_text(spec),
    label = spec$label,
    std_errors = pooled$std_errors,
    fragile = new &
      status %in% "trusted" &
      !claim_status(spec, pooled$widest) %in% "trusted"
  )
}
