# A metric is data. It is the ratio of two sums, `num` and `den`, over the rows
# where `among` is 1. All three are arithmetic in the roles of an outcome.

#' @param words A string that names it in a sentence.
#' @param num,among,den Expressions.
#' @param low,high The `num` and `den` of the rows that would most lower and
#'   most raise it.
#' @param better A string: "lower", "higher", "near 1", or `NA`.
#' @param rows A string that says what `n` counts.
#' @param binary A flag: is it a share of those rows?
#' @param needs What the estimate must be: "label", "score", "probability" or
#'   "amount".
#' @param root A flag: is it the square root of its ratio?
#' @param symmetric A flag: do its units' values say nothing of how its estimate
#'   leans? Its approximate limits are then Student's.
#' @param of_amount For a metric of amounts, a function of their range that
#'   gives a list of the fields that depend on it.
#' @param of_many A list of the fields that differ where there is a probability
#'   for each of many labels, and no event. Each label's role is added to a
#'   call of `pick_of()`.
#' @param statistic A string, for a metric that reaches the bounds through its
#'   influence on each row: "ratio"; "pairs", for the AUC of many labels; or the
#'   name by which `cpp_statistic()` knows it. The last one's `num` is its event
#'   times its score, and a concordance's `den` is its time.
#' @param doubled A flag: is it twice its `statistic`, less 1?
#' @param plain A string: its name in a report, if its name in code will not do.
#' @param complement The name of the error rate that is 1 less it, if any.
#' @param at_threshold For a metric that depends on the threshold, a function of
#'   it that gives a list of the fields that do.
#' @param unseen Where its units' values have no range, a function that gives
#'   the lowest and the highest that are plausible. It takes the estimate, and
#'   for a statistic how many rows one of the rarer class stands for.
#' @noRd
new_metric <- function(
  words,
  num,
  among = 1,
  den = 1,
  low = c(0, 1),
  high = c(1, 1),
  better = NA_character_,
  rows = "rows",
  binary = FALSE,
  needs = "label",
  statistic = NULL,
  plain = NULL,
  complement = NULL,
  at_threshold = NULL,
  unseen = NULL,
  root = FALSE,
  symmetric = FALSE,
  of_amount = NULL,
  of_many = NULL,
  doubled = FALSE
) {
  num <- substitute(num)
  among <- substitute(among)
  den <- substitute(den)
  mget(names(formals()))
}

new_share <- function(words, num, among = 1, better, ...) {
  rlang::inject(new_metric(
    words,
    !!substitute(num),
    !!substitute(among),
    better = better,
    binary = TRUE,
    ...
  ))
}

# The rates that certify_regions() bounds from above.
error_metrics <- list(
  error = new_share("error rate", wrong, better = "lower"),
  false_negative = new_share(
    "false negative rate (the share of events missed)",
    1 - flag,
    event,
    "lower",
    rows = "events",
    plain = "missed events"
  ),
  false_positive = new_share(
    "false positive rate (the share of non-events flagged)",
    flag,
    1 - event,
    "lower",
    rows = "non-events",
    plain = "non-events flagged"
  ),
  false_discovery = new_share(
    "false discovery rate (the share of flags that are wrong)",
    1 - event,
    flag,
    "lower",
    rows = "flagged rows",
    plain = "wrong flags"
  ),
  false_omission = new_share(
    "false omission rate (events among the unflagged rows)",
    event,
    1 - flag,
    "lower",
    rows = "unflagged rows",
    plain = "events among the unflagged"
  )
)

# A row of the rarer class may lose every pair, or win every one.
unseen_pairs <- function(share, rarity = 1) share + rarity * (0:1 - share)

known_metrics <- c(
  error_metrics,
  list(
    accuracy = new_share(
      "accuracy",
      1 - wrong,
      better = "higher",
      complement = "error"
    ),
    sensitivity = new_share(
      "sensitivity",
      flag,
      event,
      "higher",
      rows = "events",
      complement = "false_negative"
    ),
    specificity = new_share(
      "specificity",
      1 - flag,
      1 - event,
      "higher",
      rows = "non-events",
      complement = "false_positive"
    ),
    ppv = new_share(
      "positive predictive value",
      event,
      flag,
      "higher",
      rows = "flagged rows",
      complement = "false_discovery"
    ),
    npv = new_share(
      "negative predictive value",
      1 - event,
      1 - flag,
      "higher",
      rows = "unflagged rows",
      complement = "false_omission"
    ),
    f1 = new_metric(
      "F1 score",
      2 * event * flag,
      (event + flag) >= 1,
      event + flag,
      high = c(2, 2),
      better = "higher",
      rows = "events or flagged rows"
    ),
    flagged = new_share("share flagged", flag, better = NA_character_),
    prevalence = new_share("prevalence", event, better = NA_character_),
    # Linear in `event`, so that a probability may stand in for it.
    brier = new_metric(
      "Brier score",
      event + score * (score - 2 * event),
      better = "lower",
      needs = "probability",
      of_many = list(num = quote(pmin((squares + 1) / 2 - true_chance, 1)))
    ),
    oe = new_metric(
      "ratio of observed to expected events",
      event,
      den = score,
      high = c(1, 0),
      better = "near 1",
      needs = "probability",
      plain = "observed / expected",
      of_amount = function(range) {
        own <- list(num = quote(actual), words = "ratio of the totals")
        if (range[[1]] >= 0 && range[[2]] < Inf) {
          return(c(own, list(low = range, high = rev(range))))
        }
        c(own, list(statistic = "ratio", low = c(-Inf, 1), high = c(Inf, 1)))
      }
    ),
    net_benefit = new_metric(
      "net benefit",
      flag * event,
      low = c(-1, 0),
      better = "higher",
      needs = "probability",
      plain = "net benefit",
      # The odds of the threshold are the price of a false flag.
      at_threshold = function(threshold) {
        odds <- threshold / (1 - threshold)
        list(
          num = bquote(flag * (event - (1 - event) * .(odds))),
          low = c(-odds, 1)
        )
      }
    ),
    log_loss = new_metric(
      "log loss",
      -log(pmax(abs(1 - event - score), 2.220446049250313e-16)),
      high = c(Inf, 1),
      better = "lower",
      needs = "probability",
      plain = "log loss",
      # What a typical row would have lost with the other label.
      unseen = function(loss) c(0, -log(-expm1(-loss))),
      of_many = list(
        num = quote(-log(pmax(true_chance, 2.220446049250313e-16)))
      )
    ),
    auc = new_metric(
      "area under the ROC curve",
      event * score,
      better = "higher",
      needs = "score",
      statistic = "auc",
      unseen = unseen_pairs,
      of_many = list(num = quote(pick_of(label)), statistic = "pairs")
    ),
    slope = new_metric(
      "calibration slope",
      event * score,
      low = c(-Inf, 1),
      high = c(Inf, 1),
      better = "near 1",
      needs = "probability",
      statistic = "slope",
      symmetric = TRUE
    ),
    mae = new_metric(
      "mean absolute error",
      abs(score - actual),
      high = c(Inf, 1),
      better = "lower",
      needs = "amount",
      of_amount = function(range) list(high = c(diff(range), 1))
    ),
    rmse = new_metric(
      "root mean squared error",
      (score - actual) * (score - actual),
      high = c(Inf, 1),
      better = "lower",
      needs = "amount",
      root = TRUE,
      of_amount = function(range) list(high = c(diff(range)^2, 1))
    ),
    bias = new_metric(
      "bias",
      score - actual,
      low = c(-Inf, 1),
      high = c(Inf, 1),
      needs = "amount",
      of_amount = function(range) {
        list(low = c(-diff(range), 1), high = c(diff(range), 1))
      }
    ),
    mape = new_metric(
      "mean absolute error as a share of the truth",
      abs(score - actual) / abs(actual),
      high = c(Inf, 1),
      better = "lower",
      needs = "amount",
      of_amount = function(range) {
        nearest <- max(range[[1]], -range[[2]], 0)
        list(high = c(diff(range) / nearest, 1))
      }
    ),
    gini = new_metric(
      "Gini coefficient",
      event * score,
      low = c(-1, 1),
      better = "higher",
      needs = "score",
      statistic = "auc",
      doubled = TRUE,
      unseen = function(gini, rarity = 1) gini + rarity * (c(-1, 1) - gini),
      of_many = list(num = quote(pick_of(label)), statistic = "pairs")
    ),
    ks = new_metric(
      "Kolmogorov-Smirnov distance",
      event * score,
      better = "higher",
      needs = "score",
      statistic = "ks"
    ),
    concordance = new_metric(
      "concordance",
      event * score,
      den = lasted,
      better = "higher",
      needs = "score",
      statistic = "concordance",
      unseen = unseen_pairs
    ),
    intercept = new_metric(
      "calibration intercept",
      event * score,
      low = c(-Inf, 1),
      high = c(Inf, 1),
      needs = "probability",
      statistic = "intercept",
      symmetric = TRUE
    ),
    scaled_brier = new_metric(
      "scaled Brier score",
      event * score,
      low = c(-Inf, 1),
      better = "higher",
      needs = "probability",
      statistic = "scaled_brier",
      plain = "scaled Brier score"
    )
  )
)

#' @param name A string, one of `known_metrics`.
#' @param threshold A number, which sets the price of a false alarm.
#' @return A metric, with its `name`.
#' @noRd
metric_named <- function(name, threshold = NA) {
  metric <- c(known_metrics[[name]], list(name = name))
  if (is.null(metric$at_threshold)) {
    return(metric)
  }
  check_rate(threshold)
  utils::modifyList(metric, metric$at_threshold(threshold))
}

metrics_named <- function(names) {
  lapply(rlang::set_names(names), metric_named)
}

#' @param role A string: the name by which the rows hold the value.
#' @param range The least and the most that it can be.
#' @return The metric that is the value's mean.
#' @noRd
mean_metric <- function(name, role, range, better = "lower") {
  metric <- rlang::inject(new_metric(
    name,
    !!as.symbol(role),
    low = c(range[[1]], 1),
    high = c(range[[2]], 1),
    better = better
  ))
  c(metric, list(name = name))
}

metric_roles <- function(metrics) {
  base_roles(metric_parts(metrics), NULL)
}

#' @return A flag: does the metric depend on the threshold?
#' @noRd
is_of_flags <- function(metric) {
  any(c("flag", "wrong") %in% metric_roles(list(metric)))
}

metric_parts <- function(metrics) {
  metrics <- c(metrics, unlist(lapply(metrics, `[[`, "pair"), FALSE))
  unlist(lapply(unname(metrics), `[`, c("num", "among", "den")), FALSE)
}

#' @param ... Expressions.
#' @return Their product, with no needless factor of 1.
#' @noRd
product_of <- function(...) {
  factors <- Filter(function(x) !identical(x, 1), c(...))
  Reduce(function(a, b) call("*", a, b), factors) %||% 1
}

metric_range <- function(metric) {
  c(metric$low[[1]] / metric$low[[2]], metric$high[[1]] / metric$high[[2]])
}

#' @return A flag: is there a most that one row can add to the metric? Without
#'   one, no limit holds at every sample size.
#' @noRd
is_ranged <- function(metric) {
  all(is.finite(c(metric$low, metric$high)))
}

# Bets, and a judge, need a sum of bounded values.
is_summed <- function(metric) {
  is.null(metric$statistic) && is_ranged(metric)
}

metric_words <- function(names) {
  vapply(known_metrics[names], `[[`, "", "words", USE.NAMES = FALSE)
}

#' @param names A character vector of the names of metrics.
#' @param fit `NULL`, or a fit, to which a report may have given other names.
#' @return Each as a sentence calls it, where its name in code would not do.
#' @noRd
plain_words <- function(names, fit = NULL) {
  plain <- unlist(lapply(known_metrics, `[[`, "plain"))
  plain <- c(fit[["metric_names"]], without_own(plain, fit))
  ifelse(names %in% names(plain), plain[names], names)
}

#' @return A list: the specs of the user's own metrics.
#' @noRd
own_specs <- function(specs) {
  Filter(function(spec) !is.null(spec$term), specs)
}

#' A user's own metric may have a known one's name, but is not that metric
#'
#' @param x A vector, named by known metrics.
#' @param fit A fit, a monitor of one, or `NULL`.
#' @return Those of `x` whose names are not of the fit's own metrics.
#' @noRd
without_own <- function(x, fit) {
  specs <- fit[["specs"]] %||% fit[["fit"]][["specs"]]
  x[!names(x) %in% lapply(own_specs(specs), `[[`, "name")]
}

#' @param roles A named list of expressions.
#' @return The metric, with those in place of some of its roles.
#' @noRd
with_metric_roles <- function(metric, roles) {
  parts <- c("num", "among", "den")
  replace(metric, parts, lapply(metric[parts], replace_names, roles))
}

#' @param x A metric or a tally.
#' @return A target, on the scale of its units' values.
#' @noRd
unit_target <- function(x, target) {
  if (isTRUE(x$root)) target^2 else target
}

#' The same rate, where the model answers only some rows
#'
#' @param answered An expression in roles.
#' @param target A string: "answered" counts only the answered rows; "coverage"
#'   counts an abstention as no mistake.
#' @noRd
metric_where <- function(metric, answered, target) {
  part <- if (target == "answered") "among" else "num"
  metric[[part]] <- product_of(metric[[part]], answered)
  metric
}

#' @return The same metric, of the second model.
#' @noRd
second_metric <- function(metric) {
  parts <- c("num", "among", "den")
  replace(
    metric,
    parts,
    lapply(metric[parts], second_roles, but = c("event", "actual"))
  )
}

#' The metric that is the first less the second, unit by unit
#'
#' Sums over the same rows are subtracted as they are. Anything else becomes a
#' statistic of the `pair`.
#' @param first,second Metrics, each with the name of its `bound`.
#' @param censored A flag. Each model then weighs the rows in its own way.
#' @return A metric, with the flag `apart`: must each model be bounded on its
#'   own, so that this gives only a standard error?
#' @noRd
paired_metric <- function(first, second, censored) {
  shared <- c("among", "den")
  alike <- identical(first[shared], second[shared]) && !censored && !first$root
  width <- diff(metric_range(first))
  own <- if (alike && is.null(first$statistic)) {
    list(num = bquote(.(first$num) - (.(second$num))))
  } else {
    list(statistic = first$statistic %||% "ratio", pair = list(first, second))
  }
  utils::modifyList(
    first,
    c(
      own,
      list(
        low = c(-width, 1),
        high = c(width, 1),
        binary = FALSE,
        unseen = NULL,
        root = FALSE,
        apart = first$better %in%
          "near 1" ||
          first$bound == "ks" ||
          (!alike && first$bound != "approximate")
      )
    )
  )
}

# A threshold of 0 or 1 has no odds to price a false flag by.
priced_metric <- function(name, at = 0.5) {
  metric <- c(known_metrics[[name]], list(name = name))
  if (is.null(metric$at_threshold)) {
    return(metric)
  }
  utils::modifyList(metric, metric$at_threshold(pmin(pmax(at, 0), 1 - 1e-9)))
}
