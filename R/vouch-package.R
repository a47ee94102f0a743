#' vouch: certify where a model can be trusted
#'
#' Start with `vignette("vouch")`. The [glossary] defines the package's words.
#'
#' @section From a question to a function:
#' * Which cases may the model decide alone? [certify_cutoffs()].
#' * Where is the model weak? [scan_regions()]; and where is it safe?
#'   [discover_regions()].
#' * Does it meet my targets? [certify_metrics()], or for one error rate,
#'   [certify_regions()]. Are its probabilities right? [calibrate_bins()].
#' * Is it as good as the old one, and alike for all? [compare_models()],
#'   [compare_groups()].
#' * Where do I cut its score? [certify_threshold()], [certify_curve()].
#' * How far off may it be? [certify_intervals()], [certify_sets()]; and on
#'   fresh rows, [assess_coverage()].
#' * What should a new site expect? [pool_regions()].
#' * Which of many may ship? [rank_models()].
#' * How large must the study be? [plan_study()].
#' * Which rows do I label? [plan_labels()], [draw_labels()].
#' * How do I sign, ship and watch it? [assert_trusted()], [trust_report()],
#'   [as_sql()], [write_certificate()], [monitor_regions()],
#'   [compare_samples()].
#'
#' @section What goes with what:
#' Each function takes a column of labels in a data frame, and what is listed
#' here. *Censored* is an [event_by()] with rows lost before the horizon; for
#' clusters, weights and surveys, see [sampling].
#'
#' ```{r, echo = FALSE, results = "asis"}
#' offered <- utils::read.csv("inst/manual/verbs.csv", check.names = FALSE)
#' kinds <- tolower(names(offered))
#' taken <- apply(offered == "yes", 1, function(x) toString(kinds[x]))
#' cat(sprintf("* `%s()`: %s.\n", offered$Function, taken), sep = "")
#' ```
#'
#' @section Options:
#' `vouch.threads` is the most threads that any work uses, 2 by
#' default. No result depends on it.
#'
#' @section Errors:
#' A refusal has the classes `vouch_error` and `vouch_error_<kind>`; a warning
#' has `vouch_warning` and `vouch_warning_<kind>`.
#'
#' @references
#' Ananthakrishnan, N. (2021). *Identifying Regions of Trusted Predictions*.
#'
#' Gupta, C., Podkopaev, A. and Ramdas, A. (2020). *Distribution-free binary
#' classification: prediction sets, confidence intervals and calibration*.
#' @useDynLib vouch, .registration = TRUE
#' @importFrom Rcpp evalCpp
#' @importFrom rlang .data %|% %||%
#' @importFrom stats predict update
#' @keywords internal
"_PACKAGE"

#' The words that vouch uses
#'
#' Metrics have their usual names; see [requirements()]. These words are the
#' package's own, or have one fixed meaning in it.
#'
#' @section What is asked:
#' * A **region** is a set of rows that is named beforehand, such as a subgroup.
#'   A **slice** is one that a scan cuts from a single feature, and a **rule**
#'   one that a search found.
#' * A **requirement** is a metric with a **target**. A **check** is one
#'   requirement in one region.
#' * `alpha` is the error rate that you tolerate, and `delta` is the chance that
#'   the sample misleads. `adjust` says what `delta` protects.
#' * A row is **flagged** where its score is above the **threshold**. A
#'   **cutoff** is where a model starts to **abstain**, or where a set or an
#'   interval ends.
#' * A **unit** is what was drawn independently: a cluster, or else a row.
#' * A **guide** is other labelled rows, which steer a search.
#' * A **judge**, or `proxy`, is a cheap stand-in for the truth. A `population`
#'   is a known set of rows, of which some were labelled.
#'
#' @section What is found:
#' * The **limits**, `lower` and `upper`, are one-sided confidence bounds. The
#'   ordinary two-sided interval is `conf.low` to `conf.high`; see [vouch_fit].
#' * A check is **trusted** when its limits are within the target, **untrusted**
#'   when they are wholly outside it, and else **undecided**. It is `on_target`
#'   if its estimate meets the target, which proves nothing.
#' * The **verdict** on a fit is trusted if all its checks are, untrusted if one
#'   is, and else undecided; see [assert_trusted()]. A monitor's is trusted for
#'   as long as it has raised no alarm, which proves nothing anew.
#' * A **primary** result must be proved. A **supporting** one must only not be
#'   shown to miss.
#' * A fit is **void** if a warning shows that its rows are not the sample that
#'   it took them for. It then trusts nothing.
#' * A new row in no region is **outside**, and one with no prediction is
#'   **missing**.
#' * A monitor's **warning** is about one period. Its **alarm** holds over all
#'   of them, and makes a region **revoked**.
#' * A **fingerprint** is a short hash of the rows, to tell one table from
#'   another.
#'
#' @section Kinds of guarantee:
#' The `guarantee` column of every table says what its row promises.
#'
#' * `finite-sample`: true for all but a share `delta` of samples of this size.
#' * `anytime`: the same, however often you add rows and look again.
#' * `on average`: true on average over samples, and perhaps not for yours.
#' * `approximate`: rests on large samples, or on an estimate; nothing is
#'   proved.
#' * `as printed`: a published formula, with a constant that you chose.
#' @name glossary
NULL

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot
