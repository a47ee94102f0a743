#' Say what a model must meet
#'
#' `requirements()` lists metrics and their targets, for [certify_metrics()].
#' `mean_of()` makes a metric of your own: the mean of any value with a known
#' range, such as a cost, a rubric's score, or whether a regression's error is
#' within a tolerance.
#'
#' @section Metrics:
#' | Metric | Is | Out of |
#' |---|---|---|
#' | `accuracy` | right labels | all rows |
#' | `sensitivity` | events flagged | events |
#' | `specificity` | non-events not flagged | non-events |
#' | `ppv` | events | flagged rows |
#' | `npv` | non-events | unflagged rows |
#' | `f1` | twice the events flagged | events plus flagged rows |
#' | `flagged` | flagged rows | all rows |
#' | `prevalence` | events | all rows |
#' | `brier` | the probability's squared error | all rows |
#' | `log_loss` | minus the log of the true label's probability | all rows |
#' | `oe` | observed events | expected events: the sum of the probabilities |
#' | `net_benefit` | true flags, less weighted false ones | all rows |
#' | `auc` | pairs where the event scores higher | event and non-event pairs |
#' | `gini` | twice the AUC, less 1 | |
#' | `ks` | the largest gap between the two labels' distributions of scores | |
#' | `concordance` | pairs whose first event scores higher | ordered pairs |
#' | `slope` | the calibration slope, on the scale of log-odds | |
#' | `intercept` | calibration in the large, on the scale of log-odds | |
#' | `scaled_brier` | 1 less `brier` over that of the prevalence alone | |
#'
#' For an [amount()] there are `mae`, `rmse`, `bias`, `oe` and `mape`; and with
#' its `within`, `accuracy` and `error`. `mape` is the mean absolute error as a
#' share of the truth, so 10% is 0.1.
#'
#' `concordance` is Harrell's, up to the horizon of an [event_by()]. A row with
#' a competing event outlasts every event. Like any Harrell's C, it counts the
#' pairs that were seen, and so depends on how soon rows are censored.
#'
#' `ks` has finite-sample limits, and needs rows with no clusters, weights or
#' censoring. Its estimate is the largest of many gaps and so runs high, as does
#' its ordinary interval; `lower` allows for that, and [pool_regions()] refuses
#' it. It has no direction: a score that runs backwards has the same `ks`, so
#' ask for `gini` or `auc` beside it.
#'
#' With a probability for each of many labels, and no `event`, `brier` is half
#' the sum of the labels' squared errors, so that it lies from 0 to 1. `auc` is
#' then Hand and Till's: the mean over all pairs of labels, with approximate
#' limits. A region that lacks a label has none. Both are as in yardstick.
#'
#' `net_benefit` weighs a false flag by the odds of `threshold`, and `auc`
#' counts a tie as a half. The five error rates of [certify_regions()] may be
#' used too. `slope`, `intercept`, `scaled_brier`, `concordance` and `log_loss`
#' are always approximate; so are `auc` and `gini` with clusters or weights.
#' `log_loss` takes a probability below 2.2e-16 for that.
#'
#' @param ... For `requirements()`, each is `metric >= x`, `metric <= x`,
#'   `between(metric, a, b)`, or a bare metric, which gets limits and no status.
#'   Name one that uses `mean_of()`. For `mean_of()`, not used.
#' @param x An expression in the columns, which looks at one row at a time; see
#'   [regions()] for the functions that it may use. It may use the truth.
#' @param range Two numbers, known beforehand: the least and the most that `x`
#'   can be. A value outside them is an error. A tight range gives tight limits.
#' @param better A string, `"lower"` or `"higher"`: which way is better, for
#'   [compare_models()].
#' @param proxy An expression that stands in for `x`, within the same range, on
#'   the labelled rows and on the `unlabelled` of [certify_metrics()]: a judge's
#'   score. For the gap between two systems, write `mean_of(a - b, c(-1, 1),
#'   proxy = judge_a - judge_b)`.
#' @return An object of class `vouch_requirements`, or `vouch_metric`.
#' @references
#' Hand, D. J. and Till, R. J. (2001). A simple generalisation of the area under
#' the ROC curve for multiple class classification problems. *Machine Learning*
#' 45, 171-186.
#'
#' Vickers, A. J. and Elkin, E. B. (2006). Decision curve analysis: a novel
#' method for evaluating prediction models. *Medical Decision Making* 26,
#' 565-574.
#' @examples
#' requirements(sensitivity >= 0.8, between(oe, 0.8, 1.25), auc)
#' requirements(far = mean_of(abs(price - guess) > 5000, c(0, 1)) <= 0.2)
#' @export
requirements <- function(...) {
  local_call()
  quos <- rlang::enquos(...)
  if (length(quos) == 0) {
    refuse(
      "requirement",
      "Give at least one, as in {.code sensitivity >= 0.8}."
    )
  }
  structure(
    unname(Map(read_requirement, quos, names(quos))),
    class = "vouch_requirements"
  )
}

#' @rdname requirements
#' @export
mean_of <- function(
  x,
  range,
  ...,
  better = c("lower", "higher"),
  proxy = NULL
) {
  local_call()
  check_no_dots(...)
  if (missing(x) || missing(range)) {
    refuse(
      "argument",
      "Give a value and its range, as in {.code mean_of(cost, c(0, 100))}."
    )
  }
  check_range(range)
  quo <- rlang::enquo(x)
  proxy <- rlang::enquo(proxy)
  structure(
    list(
      name = code_text(quo),
      quo = quo,
      range = as.double(range),
      better = check_choice(better, c("lower", "higher")),
      proxy = if (!rlang::quo_is_null(proxy)) proxy
    ),
    class = "vouch_metric"
  )
}

#' @export
print.vouch_requirements <- function(x, ...) {
  targets <- vapply(x, requirement_text, "")
  cat("<vouch requirements>\n")
  writeLines(trimws(paste("*", vapply(x, `[[`, "", "name"), targets %|% "")))
  invisible(x)
}

#' @export
print.vouch_metric <- function(x, ...) {
  cat("<vouch metric: the mean of ", x$name, ">\n", sep = "")
  invisible(x)
}

#' @return A spec: a list of the metric's `name`; for one of the user's own, its
#'   `quo`, `range` and `better`; and the `least` and `most` that it may be.
#' @noRd
read_requirement <- function(quo, name) {
  expr <- rlang::quo_get_expr(quo)
  value <- function(expr) {
    tryCatch(
      rlang::eval_tidy(expr, list(mean_of = mean_of), rlang::quo_get_env(quo)),
      simpleError = function(cause) refuse_requirement(quo, cause)
    )
  }
  parts <- requirement_parts(expr)
  known <- is.symbol(parts$metric) &&
    code_text(parts$metric) %in% names(known_metrics) &&
    !names_own_metric(code_text(parts$metric), rlang::quo_get_env(quo))
  spec <- as_spec(
    if (known) code_text(parts$metric) else value(parts$metric),
    name,
    quo
  )
  for (end in intersect(c("least", "most"), names(parts))) {
    spec[[end]] <- value(parts[[end]])
    check_number(
      spec[[end]],
      is.finite,
      "one number",
      arg = code_text(parts[[end]])
    )
  }
  check_targets(spec, quo)
  spec
}

# A program may have given one of these names to a mean_of() before vouch had
# it.
names_own_metric <- function(name, env) {
  later <- c("concordance", "gini", "ks", "intercept", "scaled_brier", "mape")
  name %in% later && inherits(value_of(name, env), "vouch_metric")
}

requirement_parts <- function(expr) {
  args <- if (is.call(expr)) unname(as.list(expr)[-1])
  if (rlang::is_call(expr, "between", n = 3)) {
    return(rlang::set_names(args, c("metric", "least", "most")))
  }
  if (!rlang::is_call(expr, c(">=", ">", "<=", "<"))) {
    return(list(metric = expr))
  }
  rising <- rlang::is_call(expr, c(">=", ">"))
  if (is.numeric(args[[1]])) {
    args <- rev(args)
    rising <- !rising
  }
  rlang::set_names(args, c("metric", if (rising) "least" else "most"))
}

#' @param metric The name of a known metric, or a result of [mean_of()].
#' @param name The user's name for it, or "".
#' @param code What to show if it is neither.
#' @noRd
as_spec <- function(metric, name, code) {
  if (rlang::is_string(metric) && metric %in% names(known_metrics)) {
    return(list(name = metric, least = -Inf, most = Inf))
  }
  if (!inherits(metric, "vouch_metric")) {
    refuse_requirement(code)
  }
  if (nzchar(name)) {
    metric$name <- name
  }
  c(unclass(metric), list(least = -Inf, most = Inf))
}

refuse_requirement <- function(code, cause = NULL) {
  refuse(
    "requirement",
    c(
      "{.code {code}} is not a metric, or a target for one.",
      i = "A target is {.code metric >= x}, {.code metric <= x} or
           {.code between(metric, a, b)}.",
      i = "The metrics are {.or {known}}, or one from {.fn mean_of}."
    ),
    code = code_text(code),
    known = cli::cli_vec(names(known_metrics), list("vec-trunc" = 40)),
    .parent = cause
  )
}

check_targets <- function(spec, quo) {
  range <- spec_range(spec)
  targets <- Filter(is.finite, c(spec$least, spec$most))
  if (
    any(targets < range[[1]] | targets > range[[2]]) || spec$least >= spec$most
  ) {
    refuse(
      "requirement",
      c(
        "In {.code {code}}, the targets must rise, and lie from {range[1]} to
         {range[2]}.",
        i = "Write 80% as 0.8."
      ),
      code = code_text(quo),
      range = range
    )
  }
}

#' @param spec A list of `least` and `most`, which may be vectors.
#' @return Text such as ">= 0.8", which is `NA` for a bare metric.
#' @noRd
requirement_text <- function(spec, digits = 15) {
  ends <- lapply(spec[c("least", "most")], function(x) {
    formatC(x, width = 1, digits = digits, format = "fg", decimal.mark = ".")
  })
  options <- cbind(
    NA,
    paste(">=", ends$least),
    paste("<=", ends$most),
    paste(ends$least, "to", ends$most)
  )
  kind <- 1 + is.finite(spec$least) + 2 * is.finite(spec$most)
  options[cbind(seq_along(kind), kind)]
}

#' @return A list of the `least` and the `most` of some specs.
#' @noRd
spec_targets <- function(specs) {
  lapply(c(least = "least", most = "most"), function(end) {
    vapply(specs, `[[`, 0, end)
  })
}

#' @param metric The `metric` argument of a comparison: names, a result of
#'   [mean_of()], or a list of them.
#' @return A list of specs.
#' @noRd
as_specs <- function(metric) {
  metric <- if (inherits(metric, "vouch_metric")) {
    list(metric)
  } else {
    as.list(metric)
  }
  if (length(metric) == 0) {
    refuse_argument("metric", "one or more metrics", metric)
  }
  for (name in Filter(is.character, metric)) {
    check_choice(name, names(known_metrics), arg = "metric")
  }
  unique(unname(Map(as_spec, metric, rlang::names2(metric), "metric")))
}

#' @return A flag: is one of the metrics only for amounts?
#' @noRd
wants_amount <- function(specs) {
  needs <- lapply(specs, function(spec) {
    if (is.null(spec$range)) known_metrics[[spec$name]]$needs
  })
  "amount" %in% needs
}

#' @return Each spec's metric in words, with its label if it has one.
#' @noRd
spec_titles <- function(specs, names = NULL) {
  # A report has names of its own.
  given <- function(x) x[["words"]] %||% x[["shown"]] %||% NA_character_
  names <- names %||%
    (vapply(specs, given, "") %|%
      as.character(plain_words(spec_names(specs), list(specs = specs))))
  labels <- vapply(specs, function(spec) spec$label %||% NA_character_, "")
  ifelse(is.na(labels), names, paste(names, "of", labels))
}

known_of <- function(specs) {
  known_metrics[spec_names(Filter(function(spec) is.null(spec$range), specs))]
}

has_target <- function(specs) {
  !is.na(vapply(specs, requirement_text, ""))
}

spec_names <- function(specs) {
  vapply(specs, `[[`, "", "name")
}

#' @return A character vector: each metric's name in a sentence.
#' @noRd
spec_words <- function(specs) {
  vapply(
    specs,
    function(spec) {
      if (!is.null(spec[["words"]])) {
        spec$words
      } else if (is.null(spec$range)) {
        sub(" [(].*", "", metric_words(spec$name))
      } else {
        paste("mean", spec$name)
      }
    },
    ""
  )
}

#' Refuse a tolerance that no difference could pass
#'
#' @param gap A number, or one for each spec.
#' @noRd
check_within_range <- function(gap, specs, arg) {
  width <- vapply(specs, function(spec) diff(spec_range(spec)), 0)
  if (any(gap >= width)) {
    refuse_argument(
      arg,
      "less than the metric's whole range",
      gap,
      "Write two points of a rate as 0.02."
    )
  }
}

spec_range <- function(spec) {
  spec$range %||% metric_range(known_metrics[[spec$name]])
}

# A bare target, as in `require = auc >= 0.7`, cannot even be evaluated.
check_requirements <- function(require) {
  given <- tryCatch(require, simpleError = identity)
  if (!is.null(given) && !inherits(given, "vouch_requirements")) {
    refuse(
      "argument",
      "{.arg require} must be made by {.fn requirements}, as in
       {.code require = requirements(sensitivity >= 0.8)}.",
      .parent = if (inherits(given, "error")) given
    )
  }
}
