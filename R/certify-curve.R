#' ROC, precision-recall and decision curves, with bands
#'
#' Gives metrics of flags at many thresholds, with limits that hold along the
#' whole curve. `autoplot()` draws the curve that `metric` implies:
#'
#' | `metric` | Curve |
#' |---|---|
#' | `c("sensitivity", "specificity")` | ROC |
#' | `c("sensitivity", "ppv")` | Precision and recall |
#' | `"net_benefit"` | Decision curve, with "treat all" and "treat none" |
#' | Any other | Each metric against the threshold |
#'
#' @details With `adjust = "all"`, all the lower limits hold together with
#'   probability `1 - delta`, and so do the upper. So you may read a threshold
#'   off the curve and quote its limits, though [certify_threshold()] would go
#'   further. With `"regions"` that is so of each region's curve on its own, and
#'   with `"none"` of each limit on its own.
#'
#' The limits are for the listed thresholds. A row is flagged above one.
#'
#' On up to a few thousand rows with no clusters or weights, the sensitivity,
#' the specificity, the share flagged and their complements get Berk and Jones's
#' band. It is narrower than limits that share `delta` among the thresholds.
#' @inheritParams certify_threshold
#' @param metric A character vector of metrics of flags; see [requirements()].
#' @param thresholds A numeric vector, chosen without looking at these rows. For
#'   a probability it is 0.01 to 0.99 by default. For any other score, the
#'   default is about a hundred quantiles. Unless every curve has a band, they
#'   are those of a tenth of the rows, which the limits then leave out.
#'   Quantiles serve too where none of the usual thresholds lies among the
#'   probabilities, and the limits are then approximate.
#' @param adjust A string: `"all"`, `"regions"` or `"none"`.
#' @param baseline `NULL`, or the column of a second model's scores, to draw on
#'   the same plot. The two share `delta`, and a row that lacks either score is
#'   missing for both. Their limits are not paired, so they may overlap where
#'   [compare_models()] proves a difference.
#' @return A fit of class `vouch_threshold_curve`; see [vouch_fit]. `tidy()` has
#'   `region`, each `regions_by()` variable, `threshold`, `metric`, `n`,
#'   `estimate`, `lower` and `upper`; then `units`, `delta`, `method` and
#'   `guarantee`; and with `net_benefit`, its estimate if one were to
#'   `treat_all`. With a `baseline`, its rows follow, and `model` says which
#'   column each row is of.
#' @references
#' Berk, R. H. and Jones, D. H. (1979). Goodness-of-fit test statistics that
#' dominate the Kolmogorov statistics. *Zeitschrift fuer
#' Wahrscheinlichkeitstheorie und verwandte Gebiete* 47, 47-59.
#'
#' Vickers, A. J. and Elkin, E. B. (2006). Decision curve analysis: a novel
#' method for evaluating prediction models. *Medical Decision Making* 26,
#' 565-574.
#' @examples
#' set.seed(1)
#' people <- data.frame(risk = rbeta(2000, 1, 4))
#' people$died <- runif(2000) < people$risk
#'
#' autoplot(certify_curve(people, died, risk))
#' certify_curve(people, died, risk, metric = "net_benefit",
#'   thresholds = 1:4 / 10
#' )
#' @export
certify_curve <- function(
  data,
  truth,
  estimate,
  regions = NULL,
  ...,
  metric = c("sensitivity", "specificity"),
  thresholds = NULL,
  adjust = c("all", "regions", "none"),
  method = c("exact", "approximate"),
  delta = 0.05,
  event = NULL,
  probability = TRUE,
  counts = NULL,
  cluster = NULL,
  cluster_cap = 1,
  weights = NULL,
  max_weight = NULL,
  na_rm = FALSE,
  prevalence = NULL,
  baseline = NULL
) {
  given <- shared_arguments(..., .needs = threshold_needs)
  method <- check_choice(method, c("exact", "approximate"))
  grid <- read_thresholds(thresholds, probability)
  metric <- check_choice(metric, names(known_metrics), several = TRUE)
  check_flag_metrics(metric, probability)
  given$roles$baseline <- rlang::enquo(baseline)
  read <- read_scored_rows(given, method, na_rm)
  choices <- list(
    metric = metric,
    delta = delta,
    adjust = given$adjust,
    method = method_of(read$source)
  )
  reads <- c(list(read), if (!is.null(read$baseline)) list(read$baseline))
  each <- lapply(reads, model_curves, grid, choices, length(reads))
  part <- function(name) lapply(each, `[[`, name)
  table <- vctrs::vec_rbind(!!!part("table"))
  new_fit(
    "vouch_threshold_curve",
    read$source,
    read$outcome,
    table,
    std_errors = stack_frames(part("std_errors")),
    !!!choices,
    !!!each[[1]][c("grid", "layers", "grid_note")],
    events = each[[1]]$events,
    !!!list(baseline_grid = each[[length(each)]]$grid)[length(each) > 1],
    guarantee = weakest_guarantee(table),
    notes = unlist(part("note"))
  )
}

#' @param read A list from [read_scored_rows()], of one model.
#' @param grid A double vector of thresholds, or `NULL`.
#' @param choices A list of the settings.
#' @param models The number of models that share `delta`.
#' @return A list from [curve_table()], with the `grid`, the `layers`, the
#'   `events`, and any `grid_note` and other `note`.
#' @noRd
model_curves <- function(read, grid, choices, models) {
  usual <- is.null(grid) && read$outcome$probability
  # A grid that is given up for what the scores are is not fixed beforehand.
  moved <- usual && !parts_scores(usual_thresholds, read$source)
  if (usual && !moved) {
    grid <- usual_thresholds
  }
  sweep <- new_sweep(swept_rows(read, flag_cut, grid), grid)
  choices$curves <- length(choices$metric) * models
  curves <- length(sweep$rows) * choices$curves
  most <- vapply(choices$metric, most_band_rows, 0, sweep$source, curves) *
    (choices$adjust != "none")
  # A band holds at every threshold, so the same rows may choose among them.
  anywhere <- is.null(grid) && all(sweep$source$n <= most)
  placed <- if (is.null(grid)) place_grid(sweep, split = !anywhere)
  choices$grid <- grid %||% placed$grid
  choices$model <- if (models > 1) read$source$columns$estimate
  choices$guarantee <- if (moved) {
    "approximate"
  } else {
    guarantee_of(bound_of(read$source))
  }
  c(
    curve_table(sweep, placed$sweep, choices, most, anywhere),
    list(
      grid = choices$grid,
      layers = sweep$layers,
      events = count_events(sweep$source, sweep$outcome, sweep$values),
      grid_note = placed$note,
      note = if (moved) {
        say(
          "None of the usual thresholds lies among the scores, so the scores
           chose others. For a guarantee, give `thresholds`."
        )
      }
    )
  )
}

usual_thresholds <- 1:99 / 100

#' @return A flag: does one of the `thresholds` flag some rows, and not all?
#' @noRd
parts_scores <- function(thresholds, source) {
  ends <- column_range(source, source$columns$estimate)
  ends[[1]] == ends[[2]] ||
    any(thresholds >= ends[[1]] & thresholds < ends[[2]])
}

#' @param tested The sweep of the rows that did not place the grid, or `NULL`.
#' @param most A double vector: for each metric, that of [along_curve()].
#' @param anywhere A flag: must the limits hold at every threshold?
#' @return A list of the `table` and its `std_errors`, in order of region,
#'   metric and threshold.
#' @noRd
curve_table <- function(sweep, tested, choices, most, anywhere) {
  regions <- length(sweep$rows)
  points <- length(choices$grid) * length(choices$metric)
  if (regions * points > most_regions) {
    refuse_size(regions * points, most_regions, "points on the curves")
  }
  level <- level_of_a_curve(
    choices$delta,
    choices$adjust,
    regions,
    choices$curves
  )
  together <- if (anywhere) {
    Inf
  } else if (choices$adjust == "none") {
    1
  } else {
    length(choices$grid)
  }
  at <- rep(choices$grid, each = regions)
  checks <- stack_frames(lapply(choices$metric, function(name) {
    inner <- bound_of(sweep$source, priced_metric(name))
    bound <- along_curve(inner, together, most[[name]])
    limits <- function(sweep) {
      over_thresholds(sweep, priced_metric(name), at, function(tally) {
        found <- bound_summary(bound, tally, level)
        found$std_errors <- bound_std_errors(bound$inner, tally, found)
        found
      })
    }
    found <- limits(sweep)
    if (!is.null(tested)) {
      proved <- limits(tested)
      found$lower <- pmin(proved$lower, found$estimate, na.rm = TRUE)
      found$upper <- pmax(proved$upper, found$estimate, na.rm = TRUE)
    }
    vctrs::data_frame(
      region = rep_len(seq_len(regions), length(at)),
      found["std_errors"],
      threshold = at,
      metric = name,
      found[c("n", "estimate", "lower", "upper", "units")],
      !!!choices[c("delta", "method", "guarantee")],
      treat_all = if (name == "net_benefit") treat_all(sweep, at)
    )
  }))
  checks <- vctrs::vec_slice(checks, order(checks$region))
  checks$model <- choices[["model"]]
  list(
    table = with_region_columns(
      checks[-(1:2)],
      sweep$layers,
      checks$region,
      "model"
    ),
    std_errors = checks$std_errors
  )
}

#' @return The net benefit of flagging every row, at the price of each of `at`.
#' @noRd
treat_all <- function(sweep, at) {
  # The PPV of flagging every row is the prevalence.
  prevalence <- over_thresholds(
    sweep,
    priced_metric("ppv"),
    rep(-Inf, length(sweep$rows)),
    count_summary
  )$estimate
  eval(priced_metric("net_benefit", at)$num, list(flag = 1, event = prevalence))
}
