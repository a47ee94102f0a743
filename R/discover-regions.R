#' Find readable regions where a model can be trusted
#'
#' Searches one random part of the held-out rows for a few disjoint rules in
#' which the model errs little, and certifies them on the other part. It also
#' reports weak spots: rules whose error is certified to be above `alpha`. The
#' guarantee holds after the search, for any model and any data.
#'
#' @details
#' **Run it once.** The split is random, so call [set.seed()] to repeat it.
#' Trying seeds or settings until a rule passes voids the guarantee.
#'
#' With a `guide` there is no split. The guide is searched, every held-out row
#' is tested, and so larger rules pass. It must have the features too.
#'
#' * `goal = "clean"` aims at the rows whose own chance of an error is at most
#'   `alpha`, and leaves out every part that the search finds to be weak.
#' * `goal = "largest"` aims at the most rows whose average error is at most
#'   `alpha`. Good rows then make room for bad ones.
#'
#' Under both, weak spots are sought inside the rules too. One that is found is
#' cut out before the rule is tested, and its rows are never answered. If its
#' own test does not prove it weak, it is listed as undecided.
#'
#' What is proved is each rule's average. `min_slice` proves more: that the
#' error is at most `alpha` in each of the rule's slices too. With 0.2, those
#' are its lowest and its highest fifth by each feature, and each category or
#' level that holds about a fifth of it or more. The search part fixes them, so
#' their shares of the population are only near that. The promise is for the
#' slices that were tested, which `tidy()` lists.
#'
#' Each rule in `tidy()` is R code that selects exactly its rows. It prints with
#' a labelled feature's labels in place of their codes, and one that is
#' everything prints as "all rows". To check the rules on later data, give the
#' fit to [certify_regions()] as its `regions`, or to [monitor_regions()].
#'
#' A trusted rule passed a stepwise test, which proves only that its error is at
#' most `alpha`; so that is its `error_upper`. Weak spots have a `delta` of
#' their own. Finding nothing is a normal result, and the fit says why.
#'
#' @inheritParams certify_regions
#' @inheritParams certify_cutoffs
#' @param data A data frame of held-out rows.
#' @param features The columns that rules may use, chosen as in
#'   [dplyr::select()]. They may be numbers, factors, text, logicals or dates,
#'   and may have missing values. Of a feature's categories, rules can name the
#'   62 commonest. By default they are every other column but ids, free text,
#'   constants, lists, predictions and copies of the truth, which the fit names.
#'   Leave out any other that is not known when the model predicts.
#' @param max_conditions A whole number, up to 8: the most conditions in a rule,
#'   beside the parts that are cut out of it. Such a part may have one more.
#' @param max_rules A whole number, up to 8: the most trusted rules, and the
#'   most weak spots.
#' @param split A number between 0 and 1: the share of rows, or of clusters,
#'   that the search uses. It never takes more than 100,000.
#' @param goal A string: `"clean"` or `"largest"`.
#' @param min_slice `NULL`, or a number from 0.05 to 0.5: the share of a rule
#'   that each of its slices holds.
#' @param metric One of the rates of [certify_regions()], `"brier"`, or a loss
#'   from [mean_of()]. `alpha` is then the most that it may be, on its own
#'   scale, and `error` in the table is its mean.
#' @return A fit of class `vouch_rule_fit`, which is a `vouch_region_fit`.
#'   `tidy()` has the columns of [certify_regions()], counted on the rows that
#'   tested the rules, and in place of `metric` each `rule` and its `share` of
#'   those rows. Then come `metric`, `events`, `flagged` and `units`; and with
#'   `min_slice`, each trusted rule's `worst_slice`, its `worst_error`, and a
#'   list of its `slices`, as R code. `n_needed` is `NA`, and there is no
#'   `rows_needed`: the search gives no estimate of either.
#' @references
#' Ananthakrishnan, N. (2021). *Identifying Regions of Trusted Predictions*.
#'
#' Berger, R. L. (1982). Multiparameter hypothesis testing and acceptance
#' sampling. *Technometrics* 24, 295-300.
#' @examples
#' set.seed(1)
#' people <- data.frame(age = runif(5000, 20, 90), smoker = runif(5000) < 0.3)
#' people$risk <- plogis((people$age - 70) / 8 + people$smoker)
#' people$died <- runif(5000) < people$risk
#'
#' fit <- discover_regions(people[1:3000, ], died, risk, c(age, smoker))
#' fit
#' certify_regions(people[3001:5000, ], died, risk, regions = fit)
#' @export
discover_regions <- function(
  data,
  truth,
  estimate,
  features = NULL,
  ...,
  alpha = 0.1,
  delta = 0.05,
  max_conditions = 3,
  max_rules = 4,
  split = 0.4,
  event = NULL,
  threshold = 0.5,
  na_rm = FALSE,
  goal = c("clean", "largest"),
  min_slice = NULL,
  metric = "error",
  probability = TRUE,
  cluster = NULL,
  cluster_cap = 1,
  weights = NULL,
  max_weight = NULL,
  counts = NULL,
  guide = NULL
) {
  given <- shared_arguments(
    ...,
    .needs = c(
      rows = "A search reads every feature of every row.",
      independent = "A search finds its rules on some rows and tests them on the
   rest, so the two parts must be independent.",
      known = "A search needs each row's own loss. scan_regions() does not."
    )
  )
  check_rate(split)
  if (!is.null(guide) && !missing(split)) {
    refuse_combination(
      "`split`",
      "`guide`",
      "The guide is searched, and every row of `data` is tested."
    )
  }
  check_search_size(max_conditions, max_rules, min_slice)
  goal <- check_choice(goal, c("clean", "largest"))
  spec <- loss_spec(metric, alpha)
  given <- as_amount(given, !is.null(spec$range) && seems_amount(given))
  holdout <- open_holdout(given)
  check_ungrouped(data)
  features <- choose_features(rlang::enquo(features), holdout)
  specs <- freeze_specs(list(spec), holdout$frame)
  read <- read_for_metrics(
    holdout,
    specs,
    c(given$use, answers = TRUE),
    na_rm,
    also = features$names,
    notes = features$note
  )
  source <- read$source
  guide <- read_guide(
    guide,
    given,
    holdout,
    read$outcome,
    specs,
    features$names
  )
  rule_fit(
    source,
    read$outcome,
    features$names,
    search_parts(read, guide, specs, split),
    list(
      alpha = alpha,
      delta = delta,
      metric = spec$name,
      specs = specs,
      method = "discovery",
      guarantee = guarantee_of(bound_of(source)),
      max_conditions = max_conditions,
      max_rules = max_rules,
      goal = goal,
      min_slice = min_slice
    )
  )
}

#' @param metric The user's argument.
#' @return A spec of that loss, whose target is `alpha`.
#' @noRd
loss_spec <- function(metric, alpha) {
  if (inherits(metric, "vouch_metric")) {
    if (metric$better != "lower") {
      refuse_argument(
        "metric",
        "a loss",
        metric,
        "Write one for which lower is better."
      )
    }
    range <- metric$range
    check_number(
      alpha,
      function(x) x > range[[1]] & x < range[[2]],
      "within the metric's range"
    )
  } else if (!identical(metric, "brier")) {
    metric <- check_error_metric(metric)
  }
  replace(as_spec(metric, "", "metric"), "most", alpha)
}

check_search_size <- function(max_conditions, max_rules, min_slice) {
  small <- function(x) x %in% 1:8
  check_number(max_conditions, small, "a whole number from 1 to 8")
  check_number(max_rules, small, "a whole number from 1 to 8")
  if (!is.null(min_slice)) {
    check_number(
      min_slice,
      function(x) x >= 0.05 & x <= 0.5,
      "a number from 0.05 to 0.5"
    )
  }
}

#' @param parts A list from [search_parts()].
#' @noRd
rule_fit <- function(source, outcome, features, parts, choices) {
  metric <- spec_metrics(choices$specs, outcome, source)[[1]]
  proposals <- propose_rules(
    parts$source,
    outcome,
    features,
    parts,
    metric,
    choices
  )
  tested <- tested_rows(parts$source, parts$second, proposals)
  found <- test_rules(tested, outcome, proposals, metric, choices)
  rules <- found$rules
  rules$status <- status_within(rules, most = choices$alpha)
  layers <- Map(
    condition_layer,
    lapply(rules$rule, `[[`, "term"),
    rule_texts(rules$rule)
  )
  size <- if (is.null(tested$counts)) length(parts$second) else tested$n
  table <- region_table(
    layers,
    rules,
    choices,
    rule = region_names(layers),
    share = rules$totals$rows / size,
    later = c(
      list(metric = choices$metric),
      total_columns(rules$totals, outcome$labels),
      rules[c(
        "units",
        if (!is.null(choices$min_slice)) c("worst_slice", "worst_error")
      )],
      if (!is.null(choices$min_slice)) {
        list(
          slices = lapply(rules$rule, function(rule) rule_texts(rule$slices))
        )
      }
    )
  )
  new_fit(
    c("vouch_rule_fit", "vouch_region_fit"),
    source,
    outcome,
    !!!choices,
    !!!outcome[c("threshold", "probability")],
    layers = layers,
    table = table,
    n_tested = size,
    n_guide = parts$n_guide,
    notes = parts$note,
    shown = labelled_rules(
      c(
        table$region,
        rules$worst_slice,
        unlist(found$nearest[c("rule", "worst_slice")])
      ),
      features,
      source
    ),
    nearest = found$nearest,
    share_trusted = sum(table$share[table$status == "trusted"]),
    no_skill = has_no_skill(rules$totals, outcome$labels, list(metric)),
    map = map_rules(tested, outcome, rules, layers, proposals$features, metric),
    searched = searched_digests(source, layers),
    cautions = c(
      proposals$cautions,
      check_plain_errors(source$columns, table, choices$alpha)
    )
  )
}

# By the rules' columns, and by the model's too where those are too few to tell
# one table from another.
searched_digests <- function(source, layers) {
  used <- c(source$columns$truth, layer_columns(layers))
  sets <- list(used, union(used, source$columns$estimate))
  lapply(unique(sets[c(length(used) > 1, TRUE)]), function(columns) {
    list(columns = columns, digest = digest_rows(source$given[columns])$summary)
  })
}
