#' Abstain below a confidence, region by region
#'
#' Finds for each region the lowest confidence at which the model may answer, so
#' that a region that fails as a whole still keeps the rows that the model is
#' sure of. A row's confidence is the probability of its predicted label.
#'
#' @details
#' * `target = "answered"` certifies the error among the rows that are answered.
#'   The regions may not overlap.
#' * `target = "coverage"` certifies the share of a region's rows that are
#'   answered wrongly, so an abstention counts as no mistake.
#'   Regions may overlap; a row then needs the highest of their cutoffs.
#'
#' With a `metric` other than `"error"`, the model abstains only where it could
#' make that mistake. For `"false_negative"` and `"false_omission"` every
#' flagged row is answered; for the other two, every unflagged row is.
#'
#' The certified error is that of all the answers together, and a rare answer
#' may be wrong far more often. So the fit shows each answer's own error, and
#' warns where one is proved to be over `alpha` in some region, by a test that
#' allows for the choice of the cutoff. With `by_label`, each answer has its own
#' cutoff, and its own error of at most `alpha`.
#'
#' Cutoffs come from a fixed grid, in steps of 0.005 and finer above 0.99. A
#' region where none can be certified is undecided, has the cutoff `Inf`, and
#' abstains on every row. The tests prove only that the rate is at most `alpha`,
#' so that is the `error_upper` of a trusted region.
#'
#' The tests run from the high cutoffs down, and where they start decides how
#' many rows can be answered. A `guide` chooses the start at no cost. Without
#' one, a region of 200 to 4,000 rows or clusters gives a tenth of them to that
#' choice, and the rest are tested; among several regions it must be larger
#' than 200. The split is seeded by a hash of the rows, so the same table always
#' gives the same result. The table counts all the rows.
#'
#' With censored rows or a survey design the tests are approximate. The rate is
#' then weighted, while the counts and the share answered are of the rows.
#'
#' @inheritParams certify_regions
#' @param data A data frame of held-out rows, a dbplyr table or a survey design.
#'   Its groups, if any, are the regions.
#' @param truth The column of true labels; an [event_by()]; or an [amount()]
#'   with a `within`, which needs `confidence`.
#' @param estimate The column of probabilities of the event, or a column for
#'   each label, as in [certify_sets()]. With `confidence` it may hold predicted
#'   classes or amounts.
#' @param metric A string: one of the rates of [certify_regions()].
#' @param probability A flag. `FALSE` says that `estimate` is a score on any
#'   scale, which then needs `confidence`.
#' @param target A string: `"answered"` or `"coverage"`.
#' @param confidence A column of numbers from 0 to 1: how sure the model is of
#'   its prediction. With it there may be more than two labels.
#' @param guide `NULL`, or a data frame of other labelled rows with the same
#'   columns: the training rows with their out-of-fold predictions, or an
#'   earlier holdout. They steer the search, and every row of `data` is tested.
#'   A poor guide certifies less, but cannot make a certificate false. One that
#'   shares rows with `data` could, and is refused where that can be seen. Its
#'   incomplete rows are left out, and it may lack the columns of `counts`,
#'   `cluster` and `weights`. See `vignette("act-or-refer")`.
#' @param by_label A flag: does each predicted label get its own cutoff? It
#'   needs the default `metric` and `target`.
#' @return A fit of class `vouch_cutoff_fit`, which is a `vouch_region_fit`.
#'   `tidy()` has the columns of [certify_regions()], and in place of `metric`
#'   the `cutoff`, `n_answered`, `share_answered` and `target`. `n` is the
#'   region's rows, `errors` its wrong answers, and `error` the certified rate.
#'   Then come `metric`, `events`, `flagged` and `units`. `n_needed` is `NA`,
#'   and there is no `rows_needed`: the tests give no estimate of either.
#'   Without `confidence`, it abstains where the score is between `abstain_from`
#'   and `abstain_to`. Last come the region's `worst_answer` and its
#'   `worst_error`. With `by_label` there is instead a row for each predicted
#'   `label`, which counts only the rows that are given it.
#' @references
#' Goeman, J. J. and Solari, A. (2010). The sequential rejection principle of
#' familywise error control. *Annals of Statistics* 38, 3782-3810.
#' @examples
#' set.seed(1)
#' scored <- data.frame(risk = runif(4000), site = c("a", "b"))
#' scored$event <- runif(4000) < scored$risk
#'
#' fit <- certify_cutoffs(scored, event, risk, regions_by(site), alpha = 0.15)
#' fit
#' augment(fit, data.frame(risk = c(0.02, 0.4), site = "a"), reason = TRUE)
#'
#' # Each answer is held to alpha, and last year's rows steer the search.
#' earlier <- data.frame(risk = runif(4000))
#' earlier$event <- runif(4000) < earlier$risk
#' certify_cutoffs(scored, event, risk, by_label = TRUE, guide = earlier)
#' @export
certify_cutoffs <- function(
  data,
  truth,
  estimate,
  regions = NULL,
  ...,
  alpha = 0.1,
  delta = 0.05,
  target = c("answered", "coverage"),
  confidence = NULL,
  event = NULL,
  threshold = 0.5,
  counts = NULL,
  na_rm = FALSE,
  metric = "error",
  probability = TRUE,
  cluster = NULL,
  cluster_cap = 1,
  weights = NULL,
  max_weight = NULL,
  guide = NULL,
  by_label = FALSE,
  prevalence = NULL
) {
  given <- shared_arguments(...)
  target <- check_choice(target, c("answered", "coverage"))
  metric <- check_error_metric(metric)
  holdout <- open_holdout(given)
  check_by_label(by_label, metric, target, holdout)
  use <- c(given$use, needs_event = metric != "error")
  source <- read_source(holdout, na_rm)
  sure_of <- safe_side(metric_named(metric))
  outcome <- read_outcome(source, use, sure_of = sure_of)
  check_estimate_serves(metric, outcome)
  check_confidence(outcome)
  source <- settled_source(source, outcome)
  cutoff_fit(
    source,
    outcome,
    holdout$layers,
    list(
      alpha = alpha,
      delta = delta,
      metric = metric,
      method = "cutoffs",
      guarantee = guarantee_of(bound_of(source)),
      target = target,
      by_label = by_label
    ),
    read_guide(guide, given, holdout, outcome, sure_of = sure_of)
  )
}

#' @return "flag" or "clear", if a model that gives that answer cannot make the
#'   mistake that a rate counts; else `NULL`.
#' @noRd
safe_side <- function(metric) {
  mistake <- product_of(metric$among, metric$num)
  safe <- vapply(
    c(flag = 1, clear = 0),
    function(flag) {
      all(eval(mistake, list(event = 0:1, flag = flag, wrong = 0:1)) == 0)
    },
    NA
  )
  if (any(safe)) names(which(safe))
}

check_by_label <- function(by_label, metric, target, holdout) {
  check_flag(by_label)
  with <- c(
    if (metric != "error") say("`metric = \"{metric}\"`"),
    if (target != "answered") "`target = \"coverage\"`",
    if (is_amount(holdout)) "an amount"
  )
  if (by_label && length(with) > 0) {
    refuse_combination(
      "`by_label`",
      with[[1]],
      "It certifies the error among the rows that get each label."
    )
  }
}

#' @param read A list of a `source`, its `outcome` and its `layers`.
#' @param edges A rising double vector: the cutoffs, with their signs changed.
#' @return A list from [new_sweep()], with a cell for each cutoff to be chosen.
#' @noRd
cutoff_sweep <- function(read, cut, edges, choices) {
  labels <- read$outcome$labels
  roles <- c("event", "flag", "wrong", "truth", "predicted")
  rows <- swept_rows(
    read,
    cut,
    edges,
    intersect(roles, names(read$outcome$roles))
  )
  if (choices$target == "answered" && length(read$layers) > 1) {
    rows$layers <- assign_disjoint(
      read$layers,
      rows$source,
      "The error among the answered"
    )$layers
  }
  within <- if (choices$by_label) {
    list(size = length(labels$levels), code = answer_code(labels))
  }
  new_sweep(rows, edges, within)
}

#' @param ranked A list from [rank_cutoffs()].
#' @return An integer vector: each answered row's region, and else `NA`.
#' @noRd
answered_regions <- function(sweep, ranked) {
  each <- sweep$within$size %||% 1L
  cell <- leading_region(sweep$layers, sweep$source, ranked$rank, function(i) {
    if (each > 1) (sweep$codes[[i]] - 1L) %/% each + 1L else sweep$codes[[i]]
  })
  if (each > 1) {
    cell <- (cell - 1L) * each + eval(sweep$within$code, sweep$values)
  }
  cell <- cpp_cells_up_to(cell, sweep$score, -ranked$cutoff)
  if (each > 1) (cell - 1L) %/% each + 1L else cell
}

#' @param guide A list from [read_guide()].
#' @noRd
cutoff_fit <- function(source, outcome, layers, choices, guide = NULL) {
  metric <- metric_named(choices$metric)
  grid <- cutoff_grid(outcome)
  cut <- new_cut(
    call("-", expand_roles(quote(confidence), outcome$derived)),
    "withheld",
    base_roles(metric_parts(list(metric)), outcome$derived)
  )
  guide$cut <- if (!is.null(guide)) cut
  read <- list(source = source, outcome = outcome, layers = layers)
  # The last cutoff answers every row, so it is no edge.
  sweep <- cutoff_sweep(read, cut, -utils::head(grid, -1), choices)
  layers <- sweep$layers
  regions <- length(region_names(layers))
  count <- function(codes, size, metrics, source = sweep$source) {
    tally_cells(source, sweep$outcome, sweep$values, codes, size, metrics)
  }
  uncut <- stack_counts(Map(
    count,
    sweep$codes,
    sweep$sizes,
    list(list(metric))
  ))
  units <- describe_tally(uncut$tallies[[1]])$units
  found <- search_cutoffs(sweep, guide, grid, metric, units, choices)
  place <- found$place
  ranked <- rank_cutoffs(
    replace(grid, length(grid), -Inf)[place] %|% Inf,
    regions
  )
  region <- answered_regions(sweep, ranked)
  answered <- count(region, regions, list(), as_population(sweep$source))$totals
  answers <- if (!choices$by_label) {
    answer_errors(sweep, region, length(grid), choices)
  }
  table <- cutoff_table(
    layers,
    found,
    choices,
    uncut$totals,
    units,
    outcome,
    answers
  )
  kept <- c("cutoff", "n", "errors", "error", "share")
  new_fit(
    c("vouch_cutoff_fit", "vouch_region_fit"),
    source,
    outcome,
    !!!choices,
    !!!outcome[c("threshold", "probability")],
    sure_of = safe_side(metric),
    layers = layers,
    curve = found$curve[intersect(kept, names(found$curve))],
    table = table,
    answers = answers,
    n_guide = found$n_guide,
    n_aside = found$n_aside,
    notes = found$note,
    share_trusted = sum(answered$rows) / source$n,
    no_skill = !is_censored(source$columns) &
      has_no_skill(answered, outcome$labels, list(metric)),
    metrics = list(metric),
    events = count_events(sweep$source, sweep$outcome, sweep$values),
    cautions = c(
      if (!is_censored(source$columns)) {
        check_plain_errors(
          source$columns,
          table,
          choices$alpha,
          found$curve$among[cbind(place, seq_along(place))]
        )
      },
      check_answers(answers, layers, choices)
    )
  )
}

#' @param found A list from [search_cutoffs()].
#' @param answers A list from [answer_errors()], or `NULL`.
#' @noRd
cutoff_table <- function(
  layers,
  found,
  choices,
  totals,
  units,
  outcome,
  answers
) {
  curve <- found$curve
  place <- found$place
  label <- if (choices$by_label) rep_len(outcome$labels$levels, length(place))
  trusted <- !is.na(place)
  cutoff <- ifelse(trusted, curve$cutoff[place], Inf)
  at <- function(x) x[cbind(place, seq_along(place))]
  answered <- ifelse(trusted, at(curve$n), 0)
  region_table(
    layers,
    list(
      n = totals$rows,
      total = ifelse(trusted, at(curve$errors), 0),
      estimate = as.double(at(curve$error)),
      lower = 0,
      upper = ifelse(trusted, choices$alpha, 1)
    ),
    choices,
    cutoff = cutoff,
    n_answered = answered,
    share_answered = if (is.null(curve[["share"]])) {
      rate_of(answered, totals$rows)
    } else {
      ifelse(trusted, at(curve$share), rate_of(0, totals$rows))
    },
    target = choices$target,
    later = c(
      list(metric = choices$metric),
      total_columns(totals, outcome$labels),
      list(units = units),
      if (is.null(outcome$columns$confidence)) {
        abstaining_scores(cutoff, outcome, choices$metric, label)
      },
      if (choices$by_label) {
        list(label = label)
      } else if (has_labels(outcome)) {
        worst_answers(answers, length(place))
      }
    )
  )
}

#' @param metric A string.
#' @param label A character vector: the answer that each cutoff is for; or
#'   `NULL`.
#' @return A list of the two scores between which each cutoff abstains.
#' @noRd
abstaining_scores <- function(cutoff, outcome, metric, label = NULL) {
  threshold <- outcome$threshold
  safe <- safe_side(metric_named(metric))
  ends <- list(
    abstain_from = pmax(pmin(round(1 - cutoff, 10), threshold), 0),
    abstain_to = pmin(pmax(cutoff, threshold), 1)
  )
  for (end in match(safe, c("clear", "flag"))) {
    ends[[end]][is.finite(cutoff)] <- threshold
  }
  flagged <- label == event_label(outcome$labels)
  ends$abstain_from[which(flagged)] <- threshold
  ends$abstain_to[which(!flagged)] <- threshold
  ends
}

check_confidence <- function(model) {
  columns <- model$columns
  scored <- !is.na(model$threshold) && model$probability
  if (!scored && is.null(columns$confidence)) {
    refuse(
      "scores",
      c(
        "{.field {column}} holds no probabilities, so it carries no
         confidence.",
        i = "Give the probability of the event or of each label, or name a
             {.arg confidence} column."
      ),
      column = columns$estimate
    )
  }
  if (!is.null(label_in_name(model$labels, columns$confidence))) {
    refuse(
      "scores",
      c(
        "{.field {column}} is one label's probability, not the predicted
         label's.",
        i = "Give it as {.arg estimate}, or give each row's highest
             probability."
      ),
      column = columns$confidence
    )
  }
}
