#' Are the groups treated alike?
#'
#' Compares a metric between groups, as a ratio or a difference, and says which
#' groups are proved to be within a tolerance, and which outside it.
#'
#' @details With no `reference`, each group is set against the best of the
#'   others. Where more is better, `ratio = 0.8` is the four-fifths rule: a
#'   group is trusted when its rate is proved to be at least 0.8 of every
#'   other's; and `difference = 0.05` asks that it be at most 0.05 below any
#'   other. Where less is better, as for an error rate, it may be at most 1 /
#'   0.8 times any other, or 0.05 above. Of `flagged`, `prevalence`, `oe` and
#'   `slope` the highest is taken, so make the event the decision that people
#'   want, such as approval. `bias` and `intercept` need a `reference`.
#'
#' With a `reference`, each other group has a row, and the tolerance has two
#' sides: a ratio from 0.8 to 1 / 0.8, or a difference from -0.05 to 0.05.
#'
#' With probability `1 - delta`, every row that is trusted is within the
#' tolerance. Undecided does not mean that the groups are alike. With no
#' reference, one very small group can keep the others from being trusted,
#' since it could be the best.
#'
#' For equalised odds, ask for `metric = c("sensitivity", "specificity")`.
#' Limits are tightest for rates without clusters, with one [regions_by()].
#' Otherwise the groups' own limits are combined, which allows clusters and
#' overlap.
#'
#' @inheritSection certify_metrics What delta protects
#' @inheritParams compare_models
#' @inheritParams certify_regions
#' @param data A data frame of held-out rows, a dbplyr table or a survey design.
#'   Its groups, if any, are the ones that are compared.
#' @param truth The column of true labels; `flagged` needs none.
#' @param estimate The column of decisions, predicted classes or scores; or a
#'   column for each label, as in [certify_sets()]. Without
#'   `truth`, the event is the value that counts as flagged.
#' @param regions The groups, from [regions_by()] or [regions()].
#' @param metric A character vector of metrics, or a [mean_of()]; see
#'   [requirements()]. For an [amount()] the default is `mae`, or `error` if it
#'   has a `within`.
#' @param reference `NULL`; or the name of a region, or its group's value.
#' @param ratio,difference A number: the tolerance. Give one. With neither,
#'   ratios get limits and no status.
#' @param threshold A number. The event is predicted above it.
#' @param probability A flag. `FALSE` says that `estimate` is a score on any
#'   scale.
#' @return A fit of class `vouch_group_comparison`; see [vouch_fit]. `tidy()`
#'   has a row for each group and metric:
#'
#'   * `region`, each `regions_by()` variable, and the `reference`; where none
#'     was given, it is the other group with the best estimate.
#'   * `metric`, `n`, and the group's own `estimate`.
#'   * `ratio` or `difference`, its `lower` and `upper` limits, and `status`.
#'   * `reference_estimate`; `n_needed`, `rows_needed` and `units`, which take
#'     all the groups to grow alike; `delta`, `method`, `guarantee` and
#'     `on_target`.
#' @references
#' Hardt, M., Price, E. and Srebro, N. (2016). Equality of opportunity in
#' supervised learning. *Advances in Neural Information Processing Systems* 29.
#' @examples
#' set.seed(1)
#' loans <- data.frame(group = rep(c("a", "b", "c"), c(2000, 1000, 500)))
#' loans$approved <- runif(3500) < c(a = 0.7, b = 0.68, c = 0.45)[loans$group]
#'
#' compare_groups(loans,
#'   estimate = approved, regions = regions_by(group), ratio = 0.8
#' )
#' @export
compare_groups <- function(
  data,
  truth = NULL,
  estimate,
  regions = NULL,
  ...,
  metric = "flagged",
  reference = NULL,
  ratio = NULL,
  difference = NULL,
  method = c("exact", "approximate"),
  delta = 0.05,
  event = NULL,
  threshold = 0.5,
  probability = TRUE,
  counts = NULL,
  cluster = NULL,
  cluster_cap = 1,
  weights = NULL,
  max_weight = NULL,
  na_rm = FALSE,
  adjust = c("all", "regions", "none"),
  prevalence = NULL
) {
  given <- shared_arguments(...)
  method <- check_choice(method, c("exact", "approximate"))
  tolerance <- read_tolerance(ratio, difference)
  if (missing(metric) && has_amount(given)) {
    metric <- usual_metric(given)
  }
  given <- as_amount(given, wants_amount(as_specs(metric)))
  holdout <- open_holdout(given, method, NULL)
  specs <- lapply(
    freeze_specs(as_specs(metric), holdout$frame),
    with_tolerance,
    tolerance$ends,
    is.null(reference)
  )
  check_within_range(difference, specs, "difference")
  if (is.null(reference)) {
    check_has_best(specs)
  }
  read <- read_for_metrics(holdout, specs, given$use, na_rm)
  group_comparison(
    read$source,
    read$outcome,
    holdout$layers,
    reference,
    list(
      specs = lapply(specs, with_share_named, read$outcome),
      scale = tolerance$scale,
      delta = delta,
      adjust = given$adjust,
      method = method_of(holdout)
    )
  )
}

#' @param ends The least and the most that a contrast may be.
#' @param open A flag: is each group set against the best, so that it cannot be
#'   too good?
#' @return The spec, with its targets and which group is its `best`.
#' @noRd
with_tolerance <- function(spec, ends, open) {
  better <- spec$better %||% known_metrics[[spec$name]]$better
  low <- open && better %in% "lower"
  utils::modifyList(
    spec,
    list(
      least = if (low) -Inf else ends[[1]],
      most = if (open && !low) Inf else ends[[2]],
      best = if (low) "lowest" else "highest"
    )
  )
}

# A decision may be to approve, and "flagged" would then read backwards.
with_share_named <- function(spec, outcome) {
  if (
    spec$name == "flagged" &&
      is.null(spec$term) &&
      isTRUE(is.na(outcome$threshold))
  ) {
    spec$words <- say(
      "share with {outcome$columns$estimate} = {event_words(outcome$labels)}"
    )
  }
  spec
}

# An error of either sign is bad, so the highest group would be far from best.
check_has_best <- function(specs) {
  for (metric in known_of(specs)) {
    if (metric$low[[1]] < 0 && is.na(metric$better)) {
      refuse(
        "reference",
        c(
          "No group's {words} is the best, so there is none to compare with.",
          i = "Name a {.arg reference}, or bound each group's own with
               {.fn certify_metrics}."
        ),
        words = metric$words
      )
    }
  }
}

#' @return A list: the `scale`, and the two `ends` of the tolerance.
#' @noRd
read_tolerance <- function(ratio, difference) {
  if (!is.null(ratio) && !is.null(difference)) {
    refuse("argument", "Give {.arg ratio} or {.arg difference}, not both.")
  }
  ends <- c(-Inf, Inf)
  if (!is.null(difference)) {
    check_positive(difference)
    ends <- c(-difference, difference)
  } else if (!is.null(ratio)) {
    ends <- ratio_ends(ratio)
  }
  list(scale = if (is.null(difference)) "ratio" else "difference", ends = ends)
}

group_comparison <- function(source, outcome, layers, reference, choices) {
  metrics <- spec_metrics(choices$specs, outcome, source)
  check_ratios(metrics, choices$scale)
  found <- tally_regions(source, outcome, layers, metrics)
  names <- region_names(found$layers)
  if (length(names) < 2) {
    refuse(
      "regions",
      "There is only one group, {.val {names}}. Give {.arg regions} two or
       more.",
      names = names
    )
  }
  reference <- find_reference(reference, found$layers)
  claims <- Map(
    function(spec, metric, tally) {
      bound <- bound_named(
        "groups",
        inner = bound_of(
          source,
          metric,
          outcome = outcome,
          layers = found$layers
        ),
        scale = choices$scale,
        reference = reference,
        best = spec$best,
        binary = metric$binary,
        apart = length(layers) == 1 && are_apart(source_for(source, metric))
      )
      new_claim(spec$name, tally, bound, spec$least, spec$most)
    },
    choices$specs,
    metrics,
    found$tallies
  )
  groups <- setdiff(seq_along(names), reference)
  checks <- certify_claims(claims, found$totals$rows, choices, groups)
  table <- checks_table(
    checks,
    found$layers,
    choices,
    reference = names[checks$other],
    checks[c("metric", "n")],
    estimate = checks$own,
    !!!rlang::set_names(list(checks$estimate), choices$scale),
    checks[c("lower", "upper", "status")],
    reference_estimate = checks$of_other
  )
  new_fit(
    c("vouch_group_comparison", "vouch_comparison"),
    source,
    outcome,
    table,
    !!!choices,
    reference = if (!is.null(reference)) names[[reference]],
    threshold = outcome$threshold,
    metrics = metrics,
    !!!attr(checks, "verdict"),
    std_errors = checks$std_errors,
    guarantee = weakest_guarantee(checks),
    layers = found$layers,
    events = found$events
  )
}

check_ratios <- function(metrics, scale) {
  signed <- Find(function(metric) metric_range(metric)[[1]] < 0, metrics)
  if (scale == "ratio" && !is.null(signed)) {
    refuse_combination(
      "A ratio",
      paste0("`", signed$name, "`, which can be negative"),
      "Give `difference`; or for `oe`, give amount() a `range` from 0."
    )
  }
}

#' @return The number of the region that the user means, or `NULL`.
#' @noRd
find_reference <- function(reference, layers) {
  if (is.null(reference)) {
    return(NULL)
  }
  names <- region_names(layers)
  if (!is.atomic(reference) || length(reference) == 0) {
    refuse_argument(
      "reference",
      "a region's name, or its group's value",
      reference
    )
  }
  text <- as_text(reference)
  at <- which(names %in% text[length(text) == 1])
  if (length(at) == 0) {
    at <- which(unlist(lapply(layers, is_group_of, text)))
  }
  if (length(at) != 1) {
    refuse(
      "reference",
      c(
        "{.arg reference} must name one region, not {.val {text}}.",
        i = "The regions are {.val {names}}."
      ),
      text = text,
      names = utils::head(names, 12)
    )
  }
  at
}

is_group_of <- function(layer, text) {
  if (length(layer$keys) != length(text)) {
    return(logical(length(layer$names)))
  }
  Reduce(
    `&`,
    Map(
      function(keys, term, value) {
        keys %in% value | labelled_keys(keys, term) %in% value
      },
      layer$keys,
      layer$terms,
      text
    )
  )
}
