#' Is the new model no worse than the old?
#'
#' Compares two models on the same held-out rows, and says in which regions the
#' new one is proved no worse than the baseline by more than `margin`, and where
#' it is proved better.
#'
#' @details With probability `1 - delta`, every row that is trusted is truly no
#'   worse, and every row that is `better` is. Undecided does not mean that the
#'   two are alike. Even identical predictions are undecided at a margin of 0,
#'   since the two models could differ on rows that were not drawn.
#'
#' The comparison is paired wherever both models are out of the same rows, which
#' makes it far tighter than subtracting two intervals. For `ppv`, `npv`, `f1`
#' and the rates of false discovery and omission, the exact method combines the
#' two models' own limits, which seldom decides anything between similar models;
#' `method = "approximate"` pairs those too. `oe` and `slope` are never paired.
#'
#' Each metric is judged in its own direction. For `oe` and `slope`, worse is
#' further from 1. `flagged` and `prevalence` have no direction: they are
#' trusted when the difference is within `margin` either way. In a metric from
#' [mean_of()], the baseline takes the place of the `estimate` column.
#'
#' A row that lacks either model's prediction is missing for both.
#'
#' To choose among more than two, use [rank_models()].
#'
#' caret also exports a `compare_models()`. Where both packages are attached,
#' write `vouch::compare_models()`.
#'
#' @inheritSection certify_metrics What delta protects
#' @inheritParams certify_metrics
#' @param data A data frame of held-out rows, a dbplyr table or a survey design.
#'   Its groups, if any, are the regions.
#' @param truth The column of true labels.
#' @param estimate The new model's column: predicted classes, or probabilities
#'   of the event. Or a column for each label, as in [certify_sets()]. The names
#'   of one model's columns may all begin or end with the same words, as
#'   `new_cat` and `new_dog` do.
#' @param baseline The old model's, of any of those kinds; or one label or
#'   probability, for a model that always gives it.
#' @param metric A character vector of the metrics of [requirements()], a result
#'   of [mean_of()], or a list of them. For an [amount()] with no `within`, a
#'   comparison of models takes `"mae"` by default.
#' @param margin A number, or one for each metric, in order or by name: how much
#'   worse the new model may be, on the metric's own scale. One point of a rate
#'   is 0.01.
#' @param method A string: `"exact"` or `"approximate"`.
#' @param threshold,probability As in [certify_regions()]; or two values, the
#'   new model's and then the baseline's. The first `threshold` prices a false
#'   flag in `net_benefit`.
#' @return A fit of class `vouch_model_comparison`; see [vouch_fit]. `tidy()`
#'   has a row for each region and metric:
#'
#'   * `region`, each `regions_by()` variable, `metric` and `n`.
#'   * The two models' `estimate` and `baseline`, and the first less the second
#'     as `difference`, with its `lower` and `upper` limits.
#'   * `status`: `trusted` where the new model is proved no worse than `margin`,
#'     and `untrusted` where it is proved worse. `better` is `TRUE` where it is
#'     proved better.
#'   * `margin`; `n_needed`, `rows_needed` and `units`, as in
#'     [certify_metrics()]; `delta`, `method`, `guarantee` and `on_target`.
#' @references
#' Learned-Miller, E. and Thomas, P. S. (2019). A new confidence interval for
#' the mean of a bounded random variable. arXiv:1905.06208.
#' @examples
#' set.seed(1)
#' loans <- data.frame(new = rbeta(4000, 1, 2), branch = c("north", "south"))
#' loans$bad <- runif(4000) < loans$new
#' loans$old <- plogis(qlogis(loans$new) + rnorm(4000))
#'
#' compare_models(loans, bad, new, old, regions_by(branch),
#'   metric = c("error", "brier"), margin = 0.01
#' )
#' @export
compare_models <- function(
  data,
  truth,
  estimate,
  baseline,
  regions = NULL,
  ...,
  metric = "error",
  margin = 0,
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
  specs <- as_specs(if (missing(metric)) usual_metric(given) else metric)
  margin <- for_each(margin, spec_names(specs), "margin")
  check_number(margin, function(x) x >= 0, "at least 0", several = TRUE)
  check_within_range(margin, specs, "margin")
  given <- as_amount(given, wants_amount(specs))
  models <- c("estimate", "baseline")
  uses <- Map(
    function(threshold, probability) {
      check_threshold(threshold, probability)
      list(event = event, threshold = threshold, probability = probability)
    },
    for_each(threshold, models, "threshold"),
    for_each(probability, models, "probability")
  )
  table <- open_table(given$data, "data")
  old <- with_constant(table, rlang::enquo(baseline))
  holdout <- open_holdout(
    given,
    method,
    needed = models,
    roles = append(given$roles, list(baseline = old$quo), 2),
    table = old$table
  )
  specs <- freeze_specs(specs, holdout$frame)
  read <- read_two_models(holdout, specs, uses, na_rm, old)
  model_comparison(
    read$source,
    read$outcomes,
    holdout$layers,
    specs,
    margin,
    list(
      delta = delta,
      adjust = given$adjust,
      method = method_of(holdout)
    )
  )
}

#' @param quo A quosure of a column, or of one value.
#' @param table A list from [open_table()].
#' @return A list: the `table`, with a column for such a value; the `quo` of the
#'   column; and the flag `constant`.
#' @noRd
with_constant <- function(table, quo) {
  names <- names(table$frame)
  expr <- rlang::quo_get_expr(quo)
  named <- rlang::quo_is_missing(quo) ||
    is.call(expr) ||
    code_text(expr) %in% names
  value <- if (!named) {
    tryCatch(rlang::eval_tidy(quo), error = function(cause) NULL)
  }
  if (!rlang::is_scalar_atomic(value) || value %in% names) {
    return(list(table = table, quo = quo, constant = FALSE))
  }
  name <- paste("always", value)
  list(
    table = with_table_columns(table, rlang::set_names(list(value), name)),
    quo = rlang::quo(!!rlang::sym(name)),
    constant = TRUE
  )
}

#' @param uses A list for [read_outcome()] for each model.
#' @param constant A flag: does the baseline always give one value?
#' @return A list of the `source`, and the `outcomes` of the new model and of
#'   the baseline.
#' @noRd
read_two_models <- function(holdout, specs, uses, na_rm, old) {
  columns <- holdout$columns
  check_losses_vary(specs, columns$estimate)
  swapped <- swap_specs(
    specs,
    columns$estimate,
    columns$baseline,
    holdout$frame
  )
  values <- value_roles(spec_terms(swapped))
  read <- sharing_threshold(read_for_metrics(
    holdout,
    specs,
    uses[[1]],
    na_rm,
    swapped
  ))
  if (reads_a_model(read$outcome)) {
    check_column_or_label(rlang::quo_get_expr(old$quo), read$outcome$labels)
  }
  use <- c(uses[[2]], constant = old$constant)
  baseline <- read_rival(read, columns$baseline, use, values)
  list(source = read$source, outcomes = list(read$outcome, baseline))
}

# One `threshold` is given for every model, and may be meant for only those that
# give probabilities.
sharing_threshold <- function(code) {
  suppressWarnings(code, classes = "vouch_warning_threshold")
}

#' Read another model on the same rows, with the same labels and event
#'
#' @param read A list from [read_for_metrics()].
#' @param column A string: that model's.
#' @param use A list for [read_outcome()].
#' @param values A list from [value_roles()].
#' @return Its outcome.
#' @noRd
read_rival <- function(read, column, use, values) {
  if (!reads_a_model(read$outcome)) {
    return(no_outcome(values))
  }
  labels <- read$outcome$labels
  use["event"] <- list(if (!is.na(labels$event)) event_argument(labels))
  sharing_threshold(read_outcome(
    read$source,
    use,
    list(truth = read$source$columns$truth, estimate = column),
    labels,
    values = values
  ))
}

# caret names a column for each label, so a quoted label could mean either.
check_column_or_label <- function(baseline, labels) {
  others <- setdiff(labels$levels, event_label(labels))
  if (rlang::is_string(baseline) && baseline %in% others) {
    refuse(
      "column",
      c(
        "{.arg baseline} is {.val {baseline}}, which is both a label and a
         column.",
        i = "To compare with always giving that label, drop or rename the
             column."
      ),
      baseline = baseline
    )
  }
}

# Any other loss would be compared with itself.
check_losses_vary <- function(specs, estimate) {
  idle <- Find(
    function(x) !is.null(x$term) && !estimate %in% names(x$term$types),
    specs
  )
  if (!is.null(idle)) {
    refuse(
      "requirement",
      c(
        "{.code {name}} does not use {.field {estimate}}, so it is the same
         for both models.",
        i = "Write it in terms of that column; the baseline then takes its
             place."
      ),
      name = idle$name,
      estimate = estimate
    )
  }
}

# One column is an event's probability, and several need have no event.
check_read_alike <- function(metrics, outcome) {
  if (
    !all(
      base_roles(metric_parts(metrics), outcome$derived) %in%
        names(outcome$roles)
    )
  ) {
    refuse(
      "scores",
      c(
        "The two models' probabilities are not for the same labels.",
        i = "Give each a column for every label; or, with two labels, name the
             {.arg event}."
      )
    )
  }
}

#' @param better A string: the metric's direction, or `NA`.
#' @return A list of the `least` and the `most` that the difference may be.
#' @noRd
margin_targets <- function(better, margin) {
  list(
    least = if (better %in% c("higher", NA)) -margin else -Inf,
    most = if (better %in% "higher") Inf else margin
  )
}

#' @param outcomes A list of the new model's and the baseline's.
#' @noRd
model_comparison <- function(source, outcomes, layers, specs, margin, choices) {
  outcome <- pair_outcomes(outcomes[[1]], outcomes[[2]])
  metrics <- spec_metrics(specs, outcome, source)
  for (name in names(known_of(specs))) {
    check_estimate_serves(name, outcomes[[2]])
  }
  others <- lapply(metrics, second_metric)
  check_read_alike(c(metrics, others), outcome)
  pairs <- Map(paired_metric, metrics, others, is_censored(source$columns))
  apart <- vapply(pairs, `[[`, NA, "apart")
  # A database is not asked for all its rows for the sake of a standard error.
  paired <- !apart | is.null(source$db) | !vapply(metrics, is_summed, NA)
  bounded <- replace(pairs, apart, metrics[apart])
  pairs[!paired] <- list(NULL)
  found <- tally_regions(
    source,
    outcome,
    layers,
    c(metrics, others, pairs[paired])
  )
  tallies <- split(
    found$tallies,
    c(rep(1:2, each = length(specs)), rep(3, sum(paired)))
  )
  pairs[paired] <- tallies[["3"]]
  specs <- Map(
    function(spec, metric, margin) {
      utils::modifyList(
        spec,
        c(margin_targets(metric$better, margin), direction = metric$better)
      )
    },
    specs,
    metrics,
    margin
  )
  claims <- Map(
    difference_claim,
    specs,
    metrics,
    lapply(
      bounded,
      bound_of,
      source = source,
      outcome = outcome,
      layers = found$layers
    ),
    tallies[[1]],
    tallies[[2]],
    pairs,
    apart
  )
  checks <- certify_claims(claims, found$totals$rows, choices)
  new_fit(
    c("vouch_model_comparison", "vouch_comparison"),
    source,
    outcome,
    model_table(checks, found$layers, choices, specs, margin, tallies[1:2]),
    !!!choices,
    specs = specs,
    scale = "difference",
    threshold = outcome$threshold,
    baseline_threshold = outcomes[[2]]$threshold,
    !!!attr(checks, "verdict"),
    std_errors = checks$std_errors,
    guarantee = weakest_guarantee(checks),
    layers = found$layers,
    events = found$events
  )
}

#' @param first,second The two models' tallies.
#' @param pair The tally of their difference, or `NULL`.
#' @param apart A flag, as from [paired_metric()].
#' @noRd
difference_claim <- function(spec, metric, bound, first, second, pair, apart) {
  if (!apart) {
    return(new_claim(spec$name, pair, bound, spec$least, spec$most))
  }
  bound <- bound_named(
    "difference",
    inner = bound,
    second = second,
    pair = pair,
    near_one = metric$better %in% "near 1"
  )
  new_claim(spec$name, first, bound, spec$least, spec$most)
}

#' @param tallies For each of the two models, a list of its tallies.
#' @noRd
model_table <- function(checks, layers, choices, specs, margin, tallies) {
  estimates <- lapply(tallies, function(own) {
    vctrs::vec_interleave(
      !!!lapply(own, function(x) describe_tally(x)$estimate)
    )
  })
  direction <- rep_len(vapply(specs, `[[`, "", "direction"), nrow(checks))
  plain <- function(end) {
    own <- checks[[paste0("plain_", end)]] %||% checks[[end]]
    ifelse(is.na(own), checks[[end]], own)
  }
  checks_table(
    checks,
    layers,
    choices,
    checks[c("metric", "n")],
    estimate = estimates[[1]],
    baseline = estimates[[2]],
    difference = estimates[[1]] - estimates[[2]],
    lower = plain("lower"),
    upper = plain("upper"),
    checks["status"],
    better = ifelse(direction == "higher", checks$lower > 0, checks$upper < 0),
    margin = rep_len(margin, nrow(checks))
  )
}
