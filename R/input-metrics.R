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
    }
    spec
  })
}

spec_terms <- function(specs) {
  own <- Filter(function(spec) !is.null(spec$term), specs)
  rlang::set_names(lapply(own, `[[`, "term"), vapply(own, `[[`, "", "role"))
}

known_of <- function(specs) {
  known_metrics[spec_names(Filter(function(spec) is.null(spec$range), specs))]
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
#' @param use A list for [read_outcome()].
#' @param more The specs of a second outcome, whose values the rows need too.
#' @return A list of the `source` and its `outcome`.
#' @noRd
read_for_metrics <- function(holdout, specs, use, na_rm, more = NULL) {
  roles <- if (is.null(specs)) "wrong" else metric_roles(known_of(specs))
  needed <- c(
    truth = any(c("event", "wrong") %in% roles),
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
  source <- read_values(holdout, c(specs, more), na_rm, labelled = any(needed))
  values <- value_roles(spec_terms(specs))
  use$needs_event <- any(c("event", "flag") %in% roles)
  outcome <- if (any(needed)) {
    read_outcome(source, use, values = values)
  } else {
    no_outcome(values)
  }
  list(source = source, outcome = outcome)
}

#' @param labelled A flag: are the truth and the estimate read as labels?
#' @param ... Passed to [read_source()].
#' @return A source, with the values of the user's own metrics.
#' @noRd
read_values <- function(holdout, specs, na_rm, labelled, ...) {
  unused <- if (!labelled) c("truth", "estimate")
  source <- read_source(holdout, na_rm, spec_terms(specs), unused = unused, ...)
  check_value_ranges(source, specs)
  source
}

check_value_ranges <- function(source, specs) {
  for (spec in Filter(function(spec) !is.null(spec$term), specs)) {
    code <- code_text(spec$term$expr)
    x <- source$frame[[code]]
    if (!is.numeric(x) && !is.logical(x)) {
      refuse_not_numbers(x, code)
    }
    bad <- x < spec$range[[1]] | x > spec$range[[2]]
    if (any(bad)) {
      refuse(
        "range",
        c(
          "{.code {code}} is outside its range, {range[1]} to {range[2]},
           {where}.",
          i = "Give the range that it can take in the population, or cap it with
               {.fn pmin}."
        ),
        code = code,
        range = spec$range,
        where = where_bad(bad, source)
      )
    }
  }
}

#' @param outcome A list from [new_outcome()].
#' @param method A string.
#' @param plain A flag: are the rows free of clusters and weights?
#' @return A list of metrics, each with the name of its `bound`.
#' @noRd
spec_metrics <- function(specs, outcome, method, plain) {
  lapply(specs, function(spec) {
    metric <- if (is.null(spec$term)) {
      # A yes or no has no threshold, but a spec may have one to price it by.
      if (spec$name != "net_benefit" || is.null(spec$threshold)) {
        check_estimate_serves(spec$name, outcome)
      }
      metric_named(spec$name, spec$threshold %||% outcome$threshold)
    } else {
      mean_metric(spec$name, spec$role, spec$range, spec$better)
    }
    if (!is_summed(metric) && method == "anytime") {
      refuse_combination(
        paste0("`", spec$name, "`"),
        "the anytime method",
        "It is no sum of bounded values. Use method = \"exact\"."
      )
    }
    c(metric, list(bound = bound_for(metric, method, plain)))
  })
}

#' @return The name of the bound that gives a metric's limits.
#' @noRd
bound_for <- function(metric, method, plain) {
  if (method == "approximate" || is_summed(metric)) {
    return(method)
  }
  if (is_ranged(metric) && plain) "dealt" else "approximate"
}

check_estimate_serves <- function(name, model) {
  needs <- known_metrics[[name]]$needs
  scored <- isTRUE(!is.na(model$threshold))
  if (
    needs != "label" && !(scored && (needs == "score" || model$probability))
  ) {
    refuse(
      "scores",
      c(
        "{.code {name}} needs a {needs}, and {.field {column}} holds {holds}.",
        i = "Give the probability of the event.",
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
standard_panel <- function(outcome, method) {
  scored <- !is.na(outcome$threshold)
  as_specs(c(
    "accuracy",
    if (!is.na(outcome$labels$event)) {
      c("sensitivity", "specificity", "ppv", "npv")
    },
    if (scored && outcome$probability) c("brier", "oe"),
    if (scored && method != "anytime") "auc"
  ))
}

#' @return The specs of the user's own, with one column in place of another.
#' @noRd
swap_specs <- function(specs, from, to, frame) {
  lapply(Filter(function(spec) !is.null(spec$term), specs), function(spec) {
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
