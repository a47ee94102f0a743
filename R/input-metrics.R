# Reads the rows that a list of specs needs; see read_requirement().

#' @return The specs as plain data: each of the user's own has its `term`, and
#'   the `role` by which the rows hold its value.
#' @noRd
freeze_specs <- function(specs, frame) {
  lapply(seq_along(specs), function(i) {
    spec <- specs[[i]]
    if (!is.null(spec$quo)) {
      spec$term <- freeze_term(spec$quo, frame)
      check_terms_vary(rlang::set_names(list(spec$term), spec$name))
      spec$role <- paste0("value_", i, "_")
      spec$quo <- NULL
      spec$proxy <- if (!is.null(spec$proxy)) freeze_term(spec$proxy, frame)
    }
    spec
  })
}

spec_terms <- function(specs) {
  own <- own_specs(specs)
  rlang::set_names(lapply(own, `[[`, "term"), vapply(own, `[[`, "", "role"))
}

#' @param terms A list from [spec_terms()].
#' @return A named list of roles: the columns that hold their values.
#' @noRd
value_roles <- function(terms) {
  lapply(terms, function(term) as.symbol(code_text(term$expr)))
}

#' Read the rows, and the outcome that some metrics need
#'
#' @param holdout A list from [open_holdout()].
#' @param specs A list from [freeze_specs()], or `NULL` for the standard panel.
#' @param use A list for [read_outcome()]; with `answers`, the model is read
#'   even if no metric needs it.
#' @param ... Passed to [read_source()].
#' @param more The specs of a second outcome, whose values the rows need too.
#' @return A list of the `source`, its `outcome` and its `layers`.
#' @noRd
read_for_metrics <- function(holdout, specs, use, na_rm, more = NULL, ...) {
  roles <- c(
    if (is.null(specs) || isTRUE(use$answers)) "wrong",
    metric_roles(known_of(specs))
  )
  needed <- c(
    truth = any(c("event", "wrong", "actual") %in% roles),
    estimate = any(c("flag", "wrong", "score") %in% roles)
  )
  absent <- setdiff(names(which(needed)), names(holdout$columns))
  if (length(absent) > 0) {
    refuse(
      "argument",
      "{.arg {role}} is absent, and these metrics need it.",
      role = absent[[1]]
    )
  }
  more <- c(more, judged_specs(specs, holdout))
  source <- read_values(
    holdout,
    c(specs, more),
    na_rm,
    labelled = any(needed),
    threshold = if (!is.null(specs) && !"score" %in% roles) use$threshold,
    ...
  )
  values <- value_roles(spec_terms(specs))
  directed <- Filter(
    function(metric) is.null(metric$of_many) || is.null(chances_of(holdout)),
    known_of(specs)
  )
  use$needs_event <- !isTRUE(use$by_label) &&
    any(c("event", "flag") %in% metric_roles(directed))
  outcome <- if (any(needed)) {
    read_outcome(source, use, values = values)
  } else {
    no_outcome(values)
  }
  read <- list(source = source, outcome = outcome, layers = holdout$layers)
  settle_sampling(source$sampling, read, more, na_rm)
}

#' @param labelled A flag: are the truth and the estimate read as labels?
#' @param ... Passed to [read_source()].
#' @return A source, with the values of the user's own metrics.
#' @noRd
read_values <- function(holdout, specs, na_rm, labelled, ...) {
  by_outcome <- sampling_traits(holdout$sampling)$by_outcome
  unused <- if (!labelled) c(if (!by_outcome) "truth", "estimate")
  source <- read_source(holdout, na_rm, spec_terms(specs), unused = unused, ...)
  check_value_ranges(source, specs)
  if ("mape" %in% names(known_of(specs)) && is_amount(source)) {
    check_no_zeros(source, source$columns$truth)
  }
  source
}

check_no_zeros <- function(source, name) {
  read_numbers(specimens_of(source), name)
  zeros <- sum_rows(source, list(call("==", as.symbol(name), 0)))
  if (zeros > 0) {
    refuse(
      "range",
      c(
        "{.code mape} divides by {.field {name}}, which is 0 in {rows}.",
        i = "Use {.code mae}, or give {.fn amount} a relative {.arg within}."
      ),
      name = name,
      rows = count_of(zeros, "row")
    )
  }
}

check_value_ranges <- function(source, specs) {
  for (spec in own_specs(specs)) {
    code <- code_text(spec$term$expr)
    x <- seen_values(source, code)
    if (!is.numeric(x) && !is.logical(x)) {
      refuse_not_numbers(x, code)
    }
    check_in_range(x, spec$range, code, source)
  }
}

#' @param outcome A list from [new_outcome()].
#' @param source The source that they are measured on, if they are to have
#'   limits.
#' @return A list of metrics; with a source, each has the name of its `bound`.
#' @noRd
spec_metrics <- function(specs, outcome, source = NULL) {
  lapply(specs, function(spec) {
    metric <- if (is.null(spec$term)) {
      outcome_metric(spec, outcome)
    } else {
      mean_metric(spec$name, spec$role, spec$range, spec$better)
    }
    if (is.null(source)) {
      return(metric)
    }
    if (!is_summed(metric) && method_of(source) == "anytime") {
      refuse_combination(
        paste0("`", spec$name, "`"),
        "the anytime method",
        "It is no sum of bounded values. Use method = \"exact\"."
      )
    }
    with_bound_name(metric, source)
  })
}

#' @return A known metric, as an outcome gives it.
#' @noRd
outcome_metric <- function(spec, outcome) {
  # A yes or no has no threshold, but a spec may have one to price it by.
  if (spec$name != "net_benefit" || is.null(spec$threshold)) {
    check_estimate_serves(spec$name, outcome)
  }
  timed <- inherits(outcome$recipe$truth, "vouch_event_by")
  if (spec$name == "concordance" && (!timed || !is.null(spec$label))) {
    refuse_combination(
      "`concordance`",
      if (timed) "`by_label`" else "a truth that has no times",
      "It needs an event_by(). For plain labels it is the same as `auc`."
    )
  }
  threshold <- spec$threshold %||% outcome$threshold
  # The other of two labels is flagged where its own probability is above this.
  if (
    isTRUE(spec$label != event_label(outcome$labels)) &&
      length(outcome$labels$levels) == 2
  ) {
    threshold <- 1 - threshold
  }
  metric <- metric_named(spec$name, threshold)
  if (!is.null(spec$label)) {
    return(with_metric_roles(metric, one_against_the_rest(outcome, spec$label)))
  }
  own <- outcome_parts(metric, outcome)
  replace(metric, names(own), own)
}

#' @return A list of the parts of a metric that an amount, or a probability for
#'   each label, gives otherwise; or `NULL`.
#' @noRd
outcome_parts <- function(metric, outcome) {
  own <- if (is_amount(outcome) && !is.null(metric$of_amount)) {
    metric$of_amount(outcome$recipe$truth$range)
  } else if (!is.null(chances_of(outcome)) && is.na(outcome$labels$event)) {
    metric$of_many
  }
  if (rlang::is_call(own$num, "pick_of")) {
    chances <- rlang::syms(chance_names(length(outcome$labels$levels)))
    own$num <- as.call(c(as.list(own$num), chances))
  }
  own
}

check_amount_serves <- function(name, truth) {
  metric <- known_metrics[[name]]
  of_wrong <- identical(metric_roles(list(metric)), "wrong")
  if (is.null(metric$of_amount) && !(of_wrong && !is.null(truth$within))) {
    refuse(
      "requirement",
      c(
        if (of_wrong) {
          "{.code {name}} needs to know when an amount is wrong."
        } else {
          "{.code {name}} is a metric of labels, and the truth is an amount."
        },
        i = "Give {.fn amount} a {.arg within}, for {.code error} and
             {.code accuracy}. Its other metrics are {.code {offered}}."
      ),
      name = name,
      offered = names(Filter(function(x) !is.null(x$of_amount), known_metrics))
    )
  }
}

check_estimate_serves <- function(name, model) {
  if (is_amount(model)) {
    return(check_amount_serves(name, model$recipe$truth))
  }
  needs <- known_metrics[[name]]$needs
  if (needs == "amount") {
    refuse_combination(say("`{name}`"), "this truth", "Give an amount().")
  }
  scored <- isTRUE(!is.na(model$threshold)) ||
    (!is.null(chances_of(model)) && name != "net_benefit")
  served <- c("label", if (scored) c("score", needs[isTRUE(model$probability)]))
  if (!needs %in% served) {
    refuse(
      "scores",
      c(
        "{.code {name}} needs a {needs}, and {.field {column}} holds {holds}.",
        i = "Give the probability of the event, or of each label.",
        i = if (name == "net_benefit" && !scored) {
          "For a yes or no, give {.fn certify_metrics} the {.arg threshold}
           that prices a false flag."
        }
      ),
      name = name,
      needs = needs,
      column = model$columns$estimate,
      holds = if (scored) "scores on another scale" else "classes"
    )
  }
}

#' @return The specs of the metrics that are usual for this kind of estimate.
#' @noRd
standard_panel <- function(outcome, method, by_label) {
  if (is_amount(outcome)) {
    judged <- !is.null(outcome$recipe$truth$within)
    return(as_specs(c(if (judged) "accuracy", "mae", "rmse", "bias")))
  }
  scored <- !is.na(outcome$threshold) || !is.null(chances_of(outcome))
  directed <- by_label || !is.na(outcome$labels$event)
  as_specs(c(
    "accuracy",
    if (directed) c("sensitivity", "specificity", "ppv", "npv"),
    if (scored && outcome$probability) c("brier", if (directed) "oe"),
    if (scored && method != "anytime") "auc"
  ))
}

#' @return Each spec once for each label, in order of label.
#' @noRd
label_specs <- function(specs, outcome) {
  if (!has_labels(outcome) || length(known_of(specs)) < length(specs)) {
    refuse_combination(
      "`by_label`",
      "an amount or a metric of your own",
      "It sets each label against the rest, in the metrics of labels."
    )
  }
  each <- lapply(outcome$labels$levels, function(label) {
    lapply(specs, c, list(label = label))
  })
  unlist(each, recursive = FALSE)
}

#' @return The specs of the user's own, with one column in place of another.
#' @noRd
swap_specs <- function(specs, from, to, frame) {
  lapply(own_specs(specs), function(spec) {
    term <- spec$term
    term$expr <- replace_names(
      term$expr,
      rlang::set_names(list(as.symbol(to)), from)
    )
    # A probability may stand in for a logical.
    type <- empty_column(get_column(frame, to))
    term$types[[to]] <- if (is.numeric(type)) type else term$types[[from]]
    term$types <- term$types[all.vars(term$expr)]
    replace(spec, "term", list(term))
  })
}

#' @return The names of the error rates that are chosen.
#' @noRd
check_error_metric <- function(metric, several = FALSE) {
  complements <- unlist(lapply(known_metrics, `[[`, "complement"))
  for (name in intersect(names(complements), metric)) {
    refuse(
      "argument",
      c(
        "{.arg metric} must be a rate of errors, not {.val {name}}.",
        i = "{.val {complement}} is 1 less it; {.arg alpha} is the most that
             it may be."
      ),
      name = name,
      complement = complements[[name]]
    )
  }
  check_choice(metric, names(error_metrics), several)
}

#' @return The specs of the user's own that a judge can stand in for, with its
#'   values in their place.
#' @noRd
judged_specs <- function(specs, holdout) {
  columns <- holdout$columns
  own <- lengths(lapply(specs, `[[`, "proxy")) > 0
  on_truth <- Filter(
    function(spec) isTRUE(columns$truth %in% names(spec$term$types)),
    specs[!own]
  )
  c(
    lapply(specs[own], function(spec) replace(spec, "term", spec["proxy"])),
    if (!is.null(columns$proxy)) {
      swap_specs(on_truth, columns$truth, columns$proxy, holdout$frame)
    }
  )
}

#' The outcome of further rows, read as a fit read its own
#'
#' @param fit A fit, or a list of its `columns`, `labels` and settings.
#' @inheritParams read_for_metrics
#' @noRd
outcome_again <- function(fit, source, specs) {
  values <- value_roles(spec_terms(specs))
  if (is_amount(fit)) {
    amount_outcome(source, fit$columns, values)
  } else if (has_labels(fit)) {
    outcome_as_fitted(fit, source, values = values)
  } else {
    no_outcome(values)
  }
}
