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

#' @param holdout A list from [open_holdout()].
#' @param specs A list from [freeze_specs()], or `NULL` for the standard panel.
#' @param use A list for [read_model()].
#' @param values A named list of terms.
#' @return Rows, with their model if a metric needs one.
#' @noRd
read_for_metrics <- function(
  holdout,
  specs,
  use,
  na_rm,
  values = spec_terms(specs)
) {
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
  use$needs_event <- any(c("event", "flag") %in% roles)
  rows <- if (any(needed)) {
    read_predictions(holdout, use, na_rm, values)
  } else {
    read_holdout(holdout, NULL, na_rm, values)
  }
  check_value_ranges(rows, specs)
  rows
}

check_value_ranges <- function(rows, specs) {
  for (spec in Filter(function(spec) !is.null(spec$term), specs)) {
    code <- code_text(spec$term$expr)
    x <- if (rows$counted) rows$ranges[[spec$role]] else rows$frame[[code]]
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
        where = where_bad(bad, rows)
      )
    }
  }
}

#' @param model Rows or a fit, with `threshold`, `probability` and `columns`.
#' @param method A string.
#' @return A list of metrics, each with the name of its `bound`.
#' @noRd
spec_metrics <- function(specs, model, method) {
  lapply(specs, function(spec) {
    metric <- if (is.null(spec$term)) {
      check_estimate_serves(spec$name, model)
      metric_named(spec$name, model$threshold)
    } else {
      own <- mean_metric(spec$name, spec$role, spec$range)
      replace(own, "better", spec$better)
    }
    if (!is.null(metric$statistic) && method == "anytime") {
      refuse_combination(
        paste0("`", spec$name, "`"),
        "the anytime method",
        "It is no sum over rows. Use method = \"exact\"."
      )
    }
    metric$approximate <- method == "approximate" ||
      identical(metric$statistic, "slope") ||
      (!is.null(metric$statistic) && !is_plain(model$columns))
    c(metric, list(bound = if (metric$approximate) "approximate" else method))
  })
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
        i = "Give the probability of the event."
      ),
      name = name,
      needs = needs,
      column = model$columns$estimate,
      holds = if (scored) "scores on another scale" else "classes"
    )
  }
  if (name == "net_benefit") {
    check_rate(model$threshold, arg = "threshold")
  }
}

#' @return The specs of the metrics that are usual for this kind of estimate.
#' @noRd
standard_panel <- function(rows, method) {
  scored <- !is.na(rows$threshold)
  as_specs(c(
    "accuracy",
    if (!is.na(rows$labels$event)) {
      c("sensitivity", "specificity", "ppv", "npv")
    },
    if (scored && rows$probability) c("brier", "oe"),
    if (scored && method != "anytime") "auc"
  ))
}

#' @return The specs of the user's own, with one column in place of another, and
#'   roles of their own.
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
    spec[c("term", "role")] <- list(term, paste0(spec$role, 2))
    spec
  })
}
