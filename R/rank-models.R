#' Choose among many models, and certify the one that is chosen
#'
#' Compares any number of models on the same held-out rows. It says which are
#' proved worse, which could be the best, and which meet your requirements. The
#' limits hold for all the models at once, so they hold for whichever you pick.
#'
#' @section What is promised:
#' Each of these holds with probability `1 - delta`, in all the regions at once.
#'
#' * Every `lower` limit holds, and so does every `upper`. So every check that
#'   is trusted is met, however you then choose.
#' * The true best model is not called `worse`, and every model that is called
#'   `best` is within `margin` of the true best.
#' * Any one model that is within `margin` of the best is not called `worse`.
#'   That holds for one at a time: among many that are alike, some may be.
#'
#' A model with no `finding` could be the best. Even identical models have none
#' at a `margin` of 0. Each pair is compared as in [compare_models()], so the
#' gaps are much tighter than the models' own limits. The work grows as the
#' square of the number of models.
#'
#' List every model that you looked at on these rows. To leave out those that
#' did badly voids the guarantee.
#'
#' @section The verdict:
#' It is `trusted` if some model meets every requirement in every region, and
#' `untrusted` if each is shown to miss one. `glance()$model` names a model that
#' meets them; of several, the one whose largest estimated gap is least. Without
#' `require` there is no verdict, since the best may not be good enough.
#'
#' @section Scores, and a judge:
#' With no `truth`, each of `models` is a column of scores, such as right or
#' wrong on each question, and the metric is their mean, `score`. Several
#' answers to one question are a `cluster`. Write a target for scores from 0 to
#' 1 as `accuracy >= 0.8`, or for any scores with [mean_of()] of one model's
#' column.
#'
#' A cheap judge may score further rows. `proxy` then selects its column for
#' each model, in the same order, and `unlabelled` holds those columns for the
#' further rows; see `vignette("judge")`.
#'
#' @section A set of workflows:
#' What `collect_predictions()` gives for a tidymodels workflow set, or for one
#' tuned workflow, may be given as it comes. `models` is then the one column of
#' predictions, such as `.pred_class`. Each `wflow_id` and `.config` is a model,
#' and their rows are matched by `.row`. Use a validation set, and show that
#' it is one with `summarize = FALSE`. The predictions of a cross-validation are
#' of other models than the one that you will ship, and get no proved guarantee.
#'
#' @inheritParams compare_models
#' @param truth The column of true labels, an [amount()] or an [event_by()]; or
#'   nothing, for scores.
#' @param models Two or more columns, as in `c(glm, forest)`. Each holds one
#'   model's predicted classes, probabilities of the event, amounts or scores. A
#'   row that lacks one of them is missing for all.
#' @param metric What the models are ranked by: the name of one metric that has
#'   a direction, or a result of [mean_of()] in terms of any one model's column.
#'   For an [amount()] with no `within`, it is `"mae"` by default.
#' @param margin A number: a model within this of the best is as good, on the
#'   metric's own scale. One point of a rate is 0.01.
#' @param require `NULL`, or what a model must meet, from [requirements()].
#' @param range Two numbers: the least and the most that a score can be. It may
#'   be left out where the scores are logical.
#' @param better A string: are `"higher"` or `"lower"` scores better?
#' @param threshold,probability As in [certify_regions()], for every model.
#' @param proxy,unlabelled For scores: a judge's column for each model, and a
#'   table of further rows that have only those.
#' @return A fit of class `vouch_ranking`; see [vouch_fit]. `autoplot()` draws
#'   the models with their limits. `tidy()` has a row for each region, model and
#'   metric:
#'
#'   * `region`, each `regions_by()` variable, `model`, `metric` and `n`.
#'   * The model's own `estimate`, `lower`, `upper` and `status`.
#'   * For the metric that ranks them, `gap`: how far it falls short of the best
#'     of the others, which is negative for the leader. `gap_lower` and
#'     `gap_upper` hold for one model at a time.
#'   * `finding`: `best` where it is proved within `margin` of all the others,
#'     `worse` where it is proved further behind one, and else `NA`.
#'   * `requirement`, and the further columns of [certify_metrics()].
#' @references
#' Hsu, J. C. (1984). Constrained simultaneous confidence intervals for multiple
#' comparisons with the best. *Annals of Statistics* 12, 1136-1144.
#' @examples
#' set.seed(1)
#' loans <- data.frame(full = rbeta(3000, 1, 3))
#' loans$bad <- runif(3000) < loans$full
#' loans$lean <- plogis(qlogis(loans$full) + rnorm(3000, 0, 0.2))
#' loans$old <- plogis(qlogis(loans$full) + rnorm(3000))
#'
#' rank_models(loans, bad, c(full, lean, old),
#'   metric = "brier", require = requirements(brier <= 0.165)
#' )
#' @export
rank_models <- function(
  data,
  truth,
  models,
  regions = NULL,
  ...,
  metric = "error",
  margin = 0,
  require = NULL,
  range = NULL,
  better = c("higher", "lower"),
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
  proxy = NULL,
  unlabelled = NULL,
  na_rm = FALSE,
  prevalence = NULL
) {
  given <- shared_arguments(...)
  method <- check_choice(method, c("exact", "approximate"))
  check_requirements(require)
  check_number(margin, function(x) x >= 0, "a number of at least 0")
  scoring <- list(
    range = range,
    better = if (!missing(better)) {
      check_choice(better, c("higher", "lower"))
    }
  )
  field <- open_models(given, rlang::enquo(models))
  read <- read_models(
    field,
    ranking_specs(field, if (!missing(metric)) metric, require, scoring),
    method,
    na_rm
  )
  check_within_range(margin, read$specs[[1]][1], "margin")
  ranking_fit(
    read,
    list(
      delta = delta,
      adjust = "all",
      method = method_of(read$source),
      margin = margin
    )
  )
}

#' @param read A list from [read_models()].
#' @param choices A list of the settings.
#' @noRd
ranking_fit <- function(read, choices) {
  source <- read$source
  layers <- read$layers
  models <- list()
  for (k in seq_along(read$names)) {
    outcome <- read$outcomes[[k]]
    metrics <- spec_metrics(read$specs[[k]], outcome, source)
    found <- tally_regions(source, outcome, layers, metrics)
    layers <- found$layers
    models[[k]] <- list(
      outcome = outcome,
      metrics = metrics,
      tallies = found$tallies,
      claims = Map(
        function(spec, metric, tally) {
          bound <- bound_of(source, metric, outcome = outcome, layers = layers)
          new_claim(spec$name, tally, bound, spec$least, spec$most)
        },
        read$specs[[k]],
        metrics,
        found$tallies
      )
    )
  }
  specs <- read$specs[[1]]
  claims <- unlist(lapply(models, `[[`, "claims"), recursive = FALSE)
  checks <- certify_claims(claims, found$totals$rows, choices)
  gaps <- model_gaps(source, models, layers, specs[[1]], choices)
  ranked <- seq_len(nrow(checks)) %% length(specs) == 1 %% length(specs)
  table <- checks_table(
    checks,
    layers,
    choices,
    model = rep_len(rep(read$names, each = length(specs)), nrow(checks)),
    checks[c("metric", "n", "estimate", "lower", "upper", "status")],
    vctrs::vec_slice(gaps, replace(cumsum(ranked), !ranked, NA)),
    checks["requirement"]
  )
  # The rows' assumptions are checked on the model that tells most about them.
  leader <- match(in_rank_order(table)[[1]], read$names)
  source$columns$estimate <- if (!read$scored) read$columns[[leader]]
  source$columns$models <- NULL
  # A model that gives classes has no threshold, and the others share one.
  has_threshold <- function(outcome) isTRUE(!is.na(outcome$threshold))
  scorer <- Position(has_threshold, read$outcomes, nomatch = leader)
  new_fit(
    "vouch_ranking",
    source,
    read$outcomes[[leader]],
    table,
    !!!choices,
    !!!read$outcomes[[scorer]][c("threshold", "probability")],
    models = read$names,
    specs = specs,
    direction = models[[1]]$metrics[[1]]$better,
    gap_worth = attr(gaps, "worth"),
    shown_missed = TRUE,
    std_errors = checks$std_errors,
    guarantee = weakest_guarantee(checks),
    layers = layers,
    events = found$events,
    metrics = models[[leader]]$metrics,
    cautions = c(
      unlist(lapply(read$outcomes, `[[`, "cautions")),
      check_bounds(source$sampling, lapply(claims, `[[`, "bound"), layers)
    ),
    notes = unlist(lapply(read$outcomes, `[[`, "notes"))
  )
}

#' @param table A data frame of each `model` and its `gap` in some regions.
#' @return The models' names, from the one whose largest gap is least.
#' @noRd
in_rank_order <- function(table) {
  worst <- tapply(table$gap, in_order(table$model), function(gap) {
    if (all(is.na(gap))) NA_real_ else max(gap, na.rm = TRUE)
  })
  names(worst)[order(worst)]
}
