#' Choose a threshold, with a guarantee
#'
#' Finds where to cut a score so that your requirements are met, and certifies
#' it on the same rows. A row is flagged where its score is **above** the
#' threshold, so tied scores stay together.
#'
#' @details With probability `1 - delta`, every requirement is met at the
#'   threshold, in every region. The tests prove only that, so `tidy()` has the
#'   target as its limit, and the printed table has none.
#'
#' Sensitivity, specificity, the share flagged and their complements move one
#' way with the threshold. The search costs them nothing, and nor does the
#' number of regions. Requirements that pull in opposite directions share
#' `delta`. The other metrics, such as `ppv`, are tested along a grid: steps of
#' 0.005 for a probability. For any other score a tenth of the rows is set aside
#' to place the grid, unless you give `thresholds` or a `guide`. A guide also
#' chooses where those tests start, which makes them likelier to pass.
#'
#' The table always shows the price: sensitivity, specificity, PPV and the share
#' flagged. Their limits hold one at a time. Since the same rows chose the
#' threshold, they are approximate, except for the class that had no say in it,
#' and for the PPV of a budget such as `flagged <= 0.05`.
#'
#' A threshold that is taken at the best estimate of a metric such as `ppv` or
#' `f1` owes part of that to luck. Metrics with no target then have no limits:
#' give them one, or certify the threshold on fresh rows. `net_benefit` can be
#' neither required nor maximised, since its price changes with the threshold.
#'
#' Where no threshold can be certified, the fit is undecided and says why. One
#' that would flag every row, or none, does not count.
#' @inheritParams certify_metrics
#' @inheritParams certify_cutoffs
#' @param data A data frame of held-out rows, a dbplyr table or a survey design.
#'   Its groups, if any, are the regions.
#' @param truth The column of true labels, or [event_by()].
#' @param estimate The column of scores. Higher must mean more likely.
#' @param require A list from [requirements()], of metrics of flags. At least
#'   one must have a target.
#' @param maximise The name of a metric of flags. Of the certified thresholds,
#'   the one with the best estimate of it is taken. By default the threshold
#'   goes as far as the first requirement allows: the highest for a sensitivity
#'   or an NPV, and the lowest for a specificity, a PPV or a budget. A
#'   requirement such as `f1`, which has no such side, is itself maximised.
#' @param per_region A flag: does each region get its own threshold? They may
#'   not overlap then, and they share `delta`.
#' @param thresholds `NULL`, or a numeric vector of the only thresholds to try,
#'   chosen without looking at these rows. Without it, a database sends every
#'   distinct score, up to four million.
#' @param method A string: `"exact"` or `"approximate"`.
#' @param probability A flag. `FALSE` says that `estimate` is a score on any
#'   scale.
#' @return A fit of class `vouch_threshold_fit`, which is a `vouch_metric_fit`.
#'   `tidy()` has each region's `threshold`, which is `NA` where there is none,
#'   and then the columns of [certify_metrics()]. `glance()` has the `threshold`
#'   that the regions share. `predict()` flags by it, and abstains where there
#'   is none; see [predict.vouch_region_fit()] and [as_sql()].
#' @references
#' Tong, X., Feng, Y. and Li, J. J. (2018). Neyman-Pearson classification
#' algorithms and NP receiver operating characteristics. *Science Advances* 4.
#' @examples
#' set.seed(1)
#' claims <- data.frame(risk = rbeta(5000, 0.5, 4))
#' claims$fraud <- runif(5000) < claims$risk
#'
#' certify_threshold(claims, fraud, risk,
#'   require = requirements(sensitivity >= 0.9)
#' )
#'
#' # We can review 5% of the claims. How many will be real?
#' certify_threshold(claims, fraud, risk,
#'   require = requirements(flagged <= 0.05, ppv)
#' )
#' @export
certify_threshold <- function(
  data,
  truth,
  estimate,
  regions = NULL,
  ...,
  require,
  maximise = NULL,
  per_region = FALSE,
  thresholds = NULL,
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
  guide = NULL,
  prevalence = NULL
) {
  given <- shared_arguments(..., .needs = threshold_needs)
  method <- check_choice(method, c("exact", "approximate"))
  check_flag(per_region)
  thresholds <- read_thresholds(thresholds, probability)
  specs <- threshold_specs(if (!missing(require)) require)
  if (!is.null(maximise)) {
    check_choice(maximise, names(known_metrics))
  }
  check_flag_metrics(c(spec_names(specs), maximise), probability)
  check_one_price(c(spec_names(specs[has_target(specs)]), maximise), thresholds)
  read <- read_scored_rows(given, method, na_rm, guide)
  sweep <- with_ladder(new_sweep(swept_rows(read, flag_cut, thresholds)))
  if (per_region) {
    assign_disjoint(sweep$layers, sweep$source, "A threshold for each region")
  }
  threshold_fit(
    read,
    sweep,
    list(
      specs = specs,
      maximise = maximise,
      per_region = per_region,
      grid = thresholds,
      delta = delta,
      method = method_of(read$source),
      probability = probability,
      na_rm = na_rm
    )
  )
}

# What every table of a threshold shows.
price_metrics <- c("sensitivity", "specificity", "ppv", "flagged")

#' @return The user's specs, and then those of the price.
#' @noRd
threshold_specs <- function(require) {
  check_requirements(require)
  if (!any(has_target(require))) {
    refuse(
      "requirement",
      c(
        "{.arg require} must hold a target, for the threshold to meet.",
        i = "For instance, {.code require = requirements(sensitivity >= 0.9)}.
             To see every threshold, use {.fn certify_curve}."
      )
    )
  }
  for (spec in Filter(function(spec) !is.null(spec$range), require)) {
    check_flag_metrics(say("mean_of({code_text(spec$quo)})"), TRUE)
  }
  price <- setdiff(price_metrics, spec_names(require))
  c(unclass(require), if (length(price) > 0) as_specs(price))
}

# A search would lower the price of a false flag until even noise was worth it.
check_one_price <- function(names, thresholds) {
  if ("net_benefit" %in% names && length(thresholds) != 1) {
    refuse(
      "requirement",
      c(
        "{.code net_benefit} cannot choose a threshold: each threshold sets its
         own price on a false flag, so the values cannot be compared.",
        i = "Give the one threshold that reflects your costs to
             {.fn certify_metrics}, or see them all with {.fn certify_curve}."
      )
    )
  }
}

#' @param read A list from [read_scored_rows()].
#' @noRd
threshold_fit <- function(read, sweep, choices) {
  plan <- plan_search(sweep, choices, read$guide)
  found <- search_thresholds(sweep, plan, choices)
  checks <- threshold_checks(sweep, found$cuts, plan, choices)
  ranked <- rank_regions(checks$status, length(choices$specs))
  everyone <- everyone_of(read$source, read$outcome, sweep$layers)
  table <- checks_table(
    checks,
    sweep$layers,
    choices,
    threshold = found$cuts[checks$region],
    checks[metric_columns]
  )
  new_fit(
    c("vouch_threshold_fit", "vouch_metric_fit"),
    read$source,
    read$outcome,
    table,
    !!!choices,
    threshold = if (choices$per_region) NA_real_ else found$cuts[[1]],
    cuts = found$cuts,
    std_errors = checks$std_errors,
    obstacles = obstacle_words(sweep, plan, found, choices),
    guarantee = guarantee_of(bound_of(sweep$source)),
    layers = sweep$layers,
    share_trusted = share_answered(
      ranked,
      sweep$layers,
      everyone$source %||% sweep$source,
      everyone$sizes %||% sweep$rows
    ),
    curve = rough_curves(sweep, choices$grid),
    grid_note = plan$note,
    n_guide = plan[["guide"]]$source$n,
    notes = c(
      plan$guide_note,
      if (seeks_peak(choices) && !all(is.na(found$cuts))) {
        say(
          "The threshold is where {plan$maximise} looked best, so the estimates
           flatter it, and those with no target have no limits."
        )
      }
    ),
    cautions = check_plain_means(
      checks,
      choices$specs,
      known_metrics[spec_names(choices$specs)],
      sweep$layers,
      read$source$columns
    ),
    events = count_events(sweep$source, sweep$outcome, sweep$values)
  )
}

#' @param cuts A double vector: each region's threshold, or `NA`.
#' @return A data frame as from [certify_claims()].
#' @noRd
threshold_checks <- function(sweep, cuts, plan, choices) {
  none <- is.na(cuts)
  each <- lapply(choices$specs, function(spec) {
    metric <- priced_metric(spec$name)
    checks <- over_thresholds(sweep, metric, cuts %|% 0.5, function(tally) {
      claim <- new_claim(spec$name, tally, bound_of(sweep$source, metric))
      check_claim(claim, choices$delta, sweep$rows)
    })
    range <- spec_range(spec)
    checks[none, c("n", "estimate", "units")] <- NA_real_
    checks$std_errors[none, c("estimate", "std_error")] <- NA_real_
    required <- !is.na(requirement_text(spec))
    if (required) {
      checks$lower <- max(spec$least, range[[1]])
      checks$upper <- min(spec$most, range[[2]])
      checks$requirement <- requirement_text(spec)
      checks$status[] <- ifelse(none, "undecided", "trusted")
      checks$on_target <- is_on_target(checks$estimate, spec$least, spec$most)
    } else if (!holds_after_choice(spec$name, plan, sweep)) {
      checks$guarantee <- "approximate"
    }
    unbounded <- none | (!required && seeks_peak(choices))
    checks[unbounded, c("lower", "upper")] <- NA_real_
    checks
  })
  vctrs::vec_interleave(!!!each)
}

#' Does a metric's limit hold, though the same rows chose the threshold?
#'
#' It does if its rows had no say: one class where the other chose; or the
#' flagged rows, where only their number was fixed.
#' @noRd
holds_after_choice <- function(name, plan, sweep) {
  source <- sweep$source
  among <- function(name) code_text(known_metrics[[name]]$among)
  chose <- unique(vapply(plan$ends$name, among, ""))
  single <- length(unique(plan$ends$side)) == 1 && length(chose) == 1
  apart <- are_apart(source_for(source, priced_metric(name)))
  if (!single || !is.null(plan$maximise) || !apart) {
    return(FALSE)
  }
  budget <- plan$ends$side[[1]] == "floor" &&
    is_counted(source) &&
    length(sweep$layers) == 1
  spared <- c(event = "1 - event", "1 - event" = "event", "1" = "flag"[budget])
  plan$ends$side[[1]] != "chain" && among(name) %in% spared[chose]
}

most_drawn_regions <- 200

#' @return A data frame of some estimates along each region's curve, for a plot;
#'   or `NULL` if there are too many regions.
#' @noRd
rough_curves <- function(sweep, grid) {
  size <- sweep$ladder$size
  if (length(size) > most_drawn_regions) {
    return(NULL)
  }
  shares <- c(0, stats::plogis(seq(-6, 6, 0.2)))
  at <- score_at(sweep$ladder, ceiling(outer(size, shares)))
  if (!is.null(grid)) {
    at <- rep(c(-Inf, grid[some_rows(length(grid), 100)]), each = length(size))
  }
  vctrs::data_frame(
    region = rep_len(seq_along(size), length(at)),
    !!!lapply(rlang::set_names(price_metrics), function(name) {
      signif(estimate_at(sweep, name, at), 3)
    })
  )
}
