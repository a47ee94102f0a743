#' How the rows were sampled
#'
#' By default each row is taken to be an independent draw that counts once.
#' These arguments say otherwise. A **unit** is what was drawn independently: a
#' cluster, or else a row.
#'
#' @section Clusters:
#' Rows with one `cluster` id may depend on each other in any way: the visits of
#' a patient, or the repeats of a row in cross-validation. Different clusters
#' must be independent draws from one population.
#'
#' `cluster_cap` chooses the rate that is bounded. A cluster of `n` rows counts
#' for `min(n, cluster_cap)` of them. At 1 the rate is that of a typical
#' patient. At or above the largest cluster *in the population* it is that of a
#' typical visit, and the limits are wider, since one unseen patient could count
#' for more. The sample's largest cluster will not do. Choose it beforehand.
#'
#' Either rate is an average over clusters, and one cluster may fare much worse.
#' Where they are sites, [pool_regions()] says what to expect at a new one.
#'
#' A cluster is capped within each region. So the rates of separate regions do
#' not add up: two regions can each be trusted while their union errs more. To
#' speak of the union, certify it as a region.
#'
#' @section Weights:
#' `weights` are sampling or importance weights. `max_weight` is the largest
#' weight in the population, known from the design. The sample's own largest
#' will not do: it misses a rare, heavy unit. hardhat's importance weights work,
#' and its frequency weights are read as `counts`.
#' The weights must be fixed without looking at these rows. Those from a model
#' of response, or from raking or post-stratifying this sample, are not: write
#' `weights = estimated(w)`, and the guarantee is `approximate`. It is so too
#' where the values show it: if they average exactly 1 without being round
#' numbers, or if `max_weight` is just the sample's largest.
#'
#' The guarantee is for units that are drawn independently. It does not cover
#' strata of fixed sizes: for those, give a design of the survey package.
#'
#' @section Case-control samples:
#' Where the numbers of cases and of controls were fixed, the share of events is
#' the design's. Give the event's `prevalence` in the population of use, and
#' every rate and share is that population's, with finite-sample limits. Counts
#' stay those of the sample, and `rows_needed` keeps its ratio of controls to
#' cases. A metric of one class, such as the sensitivity, and the AUC are just
#' as they would be without it. Unless the labels are 0 and 1 or logical, name
#' the `event`.
#'
#' The prevalence is taken as known; if it is in doubt, fit at each end of its
#' range. It is that of the whole population, and each region's own is estimated
#' from where its cases and controls fall. So the controls must be a random
#' sample of the rows without the event: matched controls are not, and nor are
#' so many from each site. A monitor of such a fit takes later rows as they
#' come, and not another case-control sample.
#'
#' For a rare event, a control stands for many rows, and one that was missed
#' could have had any score. That widens the limits of `oe` and `brier`. With
#' `method = "approximate"`, those of `oe` allow only for twice the highest
#' score that was seen; those of other bounded metrics stay as they are. The
#' ordinary intervals of `tidy(conf.int = TRUE)` allow for no such control, so
#' at a prevalence of 1% or less they are too narrow for `oe`, `brier` and
#' `log_loss`.
#'
#' The slope and [pool_regions()] are refused, and so is dropping rows with
#' `na_rm`, since the complete rows may have another prevalence.
#'
#' @section What is promised:
#' With `method = "exact"` the limits hold at the number of units in hand. They
#' are those of Gaffke's test, which on plain counts are Clopper and Pearson's.
#' `method = "approximate"` gives large-sample limits, which have no guarantee.
#' They allow for one unseen row of the worst kind, where the exact ones allow
#' for the heaviest cluster that is possible. So they gain most with uneven
#' weights, or with a few large clusters. The method needs no `max_weight`, and
#' allows `cluster_cap = Inf`.
#'
#' Clusters then get the limits of `survey::svydesign(~cluster)`, which are near
#' Student's. These miss more often than they aim to where a few of the clusters
#' hold most of the errors. To allow for a site that is unlike all that were
#' seen, keep the exact method.
#'
#' Predictions from tidymodels (with `.row`) or caret (with `rowIndex`) that
#' come from several resamples are labelled `approximate`: each fold's model was
#' trained on the other folds, so the rows are not independent.
#'
#' Rows that are close in time may depend on each other. So any column of dates
#' or times is tested for that, in every function that takes held-out rows.
#' Where it shows, the fit warns and trusts nothing; give a longer span, such as
#' the month, as the `cluster`. A slow trend, a weekly pattern or a date of
#' birth does not set it off.
#'
#' In a table, `n` and `errors` stay counts of rows, `units` counts the units,
#' and `n_needed` is in units.
#'
#' [vouch-package] lists which functions take what.
#'
#' @param cluster A column of ids. Rows with one id may depend on each other;
#'   see [sampling].
#' @param cluster_cap A number of at least 1: the most rows that a cluster
#'   counts for. At 1, each cluster counts once.
#' @param weights A column of sampling or importance weights; or `estimated(w)`,
#'   if the column `w` was estimated from these rows.
#' @param max_weight A positive number, known beforehand: no weight in the
#'   population is above it.
#' @param prevalence `NULL`; or for a case-control sample, the event's share of
#'   the population: a number above 0 and below 1. See [sampling].
#' @references
#' Gaffke, N. (2005). Three test statistics for a nonparametric one-sided
#' hypothesis on the mean of a nonnegative variable. *Mathematical Methods of
#' Statistics* 14, 451-467.
#'
#' Vlassis and Thomas (2026). An exact distribution-free test for means of
#' nonnegative random variables. arXiv:2607.08415.
#' @examples
#' set.seed(1)
#' visits <- data.frame(patient = rep(1:300, each = 4), sick = TRUE)
#' visits$guess <- runif(1200) > rbeta(300, 0.5, 8)[visits$patient]
#' certify_regions(visits, sick, guess, cluster = patient)
#' @name sampling
NULL

#' Check what the user said of the sampling
#'
#' @param columns A list from [pick_roles()].
#' @param method A string.
#' @return A list of the `cap`, the `max_weight` and the `method`.
#' @noRd
plan_sampling <- function(columns, cluster_cap, max_weight, method) {
  if (!identical(cluster_cap, Inf)) {
    check_number(cluster_cap, function(x) x >= 1, "a number of at least 1")
  }
  if (!is.null(max_weight)) {
    check_positive(max_weight)
  }
  idle <- c(
    cluster = cluster_cap != 1 && is.null(columns$cluster),
    weights = !is.null(max_weight) && is.null(columns$weights)
  )
  if (any(idle)) {
    refuse(
      "argument",
      "{.arg {setting}} needs {.arg {role}}.",
      setting = c("cluster_cap", "max_weight")[idle][[1]],
      role = names(which(idle))[[1]]
    )
  }
  if (method == "conformal" && !is_plain(columns)) {
    refuse_combination(
      "The conformal method",
      "`cluster` or `weights`",
      "Use method = \"exact\"."
    )
  }
  if (method != "approximate") {
    check_known_reach(columns, cluster_cap, max_weight)
  }
  list(
    cap = cluster_cap + 0,
    max_weight = if (is.null(columns$weights)) 1 else max_weight %||% Inf,
    method = method
  )
}

check_known_reach <- function(columns, cluster_cap, max_weight) {
  if (is.infinite(cluster_cap)) {
    refuse(
      "argument",
      c(
        "{.arg cluster_cap} must be finite for a finite-sample guarantee.",
        i = "Give the most rows that a cluster can have, or ask for the
             approximate method where there is one."
      )
    )
  }
  if (!is.null(columns$weights) && is.null(max_weight)) {
    refuse_no_max_weight()
  }
}

refuse_no_max_weight <- function() {
  refuse(
    "weights",
    c(
      "{.arg weights} needs {.arg max_weight}, the largest weight in the
       population.",
      i = "The sample's own largest will not do: it misses a rare, heavy
           stratum.",
      i = "For a case-control sample, give {.arg prevalence} in place of both."
    )
  )
}

#' @param column The name of the column of weights, or `NULL`.
#' @return A double vector, or `NULL`.
#' @noRd
read_weights <- function(source, column, sampling) {
  if (is.null(column)) {
    return(NULL)
  }
  weight <- read_numbers(source, column)
  problems <- list(
    weight < 0,
    is.infinite(weight),
    # Arithmetic can leave a weight a rounding above its own bound.
    weight > sampling$max_weight * (1 + 1e-12)
  )
  kind <- Position(any, problems)
  if (!is.na(kind)) {
    refuse(
      "weights",
      c(
        "{.arg weights} is {problem} {where}.",
        i = "Each weight must lie from 0 to {.arg max_weight}, which must bound
             every weight in the population."
      ),
      problem = c(
        "negative",
        "infinite",
        sprintf("above `max_weight`, %s,", sampling$max_weight)
      )[[kind]],
      where = where_bad(problems[[kind]], source)
    )
  }
  if (length(weight) > 0 && all(weight == 0)) {
    refuse("weights", "Every weight is 0.")
  }
  if (max(weight, 0) > sampling$max_weight) {
    pmin(weight, sampling$max_weight)
  } else {
    weight
  }
}

#' @inheritParams is_censored
#' @param weight A double vector that spans the weights, or `NULL`.
#' @param clusters Their number, where it is known.
#' @param estimated A flag: do the weights seem to come from these rows?
#' @return A plan of sampling, with what the rows showed of it.
#' @noRd
seen_sampling <- function(
  sampling,
  columns,
  weight,
  clusters = NULL,
  estimated = FALSE
) {
  sampling$heaviest <- if (!is.null(weight)) max(weight, 0)
  sampling$clustered <- if (!is.null(columns$cluster)) TRUE
  sampling$clusters <- clusters
  sampling$estimated <- if (estimated || isTRUE(sampling$estimated)) TRUE
  sampling
}

#' Do some weights show that they were worked out from their own rows?
#'
#' @param first A double vector: the first thousand weights.
#' @param mean The mean of all the weights.
#' @param at_most The number of rows whose weight is `max_weight`.
#' @noRd
seem_estimated <- function(first, mean, at_most) {
  rescaled <- isTRUE(abs(mean - 1) < 1e-9) &&
    any(abs(first - round(first, 4)) > 1e-9)
  rescaled || (at_most == 1 && length(unique(first)) > 20)
}

cluster_codes <- function(ids, name) {
  if (!is.character(ids) && !is.factor(ids)) {
    check_exact_ids(ids, name)
    return(cpp_encode(if (is.double(ids)) unclass(ids) + 0 else ids)$codes)
  }
  found <- encode_text(ids, name, with_codes = TRUE)
  alike <- lookalikes(found$text)
  if (length(alike) > 0) {
    caution(
      "lookalike_groups",
      c(
        "Ids in {.field {name}} differ only in case or spaces, and are separate
         clusters: {.val {alike}}.",
        i = "If they are one, use {.code tolower(trimws(x))}."
      ),
      name = name,
      alike = utils::head(alike, 6)
    )
  }
  cpp_recode(found$codes, as.integer(vctrs::vec_group_id(found$text)))
}

#' @param ids The distinct ids of a batch.
#' @param seen The keys of those of earlier batches.
#' @return The keys of all.
#' @noRd
check_new_clusters <- function(ids, seen, name) {
  text <- unique(as_text(ids))
  keys <- cpp_text_keys(text)
  if (any(keys %in% seen)) {
    refuse(
      "cluster",
      c(
        "{.field {name}} holds clusters that came before: {.val {shown}}.",
        i = "Each cluster's rows must all come at once, in one batch or period.
             Keep them together, or leave out the later ones."
      ),
      name = name,
      shown = utils::head(text[keys %in% seen], 5)
    )
  }
  sort(c(seen, keys))
}
