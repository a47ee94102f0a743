#' @export
describe.vouch_region_fit <- function(fit) {
  list(
    title = holdout_title(fit, "Certified regions", fit$method),
    finding = sentences(region_finding(fit), skill_note(fit)),
    concerns = region_concerns(fit),
    guarantee = region_guarantee(fit),
    notes = c(
      limits_note(fit),
      common_notes(fit),
      threshold_note(fit),
      listed_groups_note(fit),
      judge_note(fit),
      undecided_note(fit)
    ),
    guide = region_guide(fit),
    assumes = c(holdout_assumptions(fit), judge_assumption(fit)),
    caveats = region_caveats(fit)
  )
}

region_finding <- function(fit, rows = count_of(fit$n, "row")) {
  counts <- status_counts(fit)
  say(
    "{n$n_trusted} of {count_of(counts$n_regions, 'region')} {are} trusted;
     {n$n_undecided} undecided, {n$n_untrusted} untrusted. The model would
     answer {format_percent(fit$share_trusted)} of the {rows}{which}.",
    n = lapply(counts, format_count),
    are = if (1 %in% c(counts$n_trusted, counts$n_regions)) "is" else "are",
    which = if (length(fit$layers) > 1 && counts$n_trusted < counts$n_regions) {
      ": those whose regions are all trusted"
    }
  )
}

region_concerns <- function(fit, ...) {
  status <- status_levels[standing(fit)$status]
  name_concerns(region_words(region_names(fit$layers)), status, ...)
}

skill_note <- function(fit) {
  idle <- which(fit[["no_skill"]] & standing(fit)$status == 1)
  if (length(idle) > 0) {
    say(
      "In {count_of(length(idle), 'trusted region')} the model does no better
       than always giving one label ({names}). The false negative and false
       positive rates would show it: see `metric`, or certify_metrics().",
      names = name_some(region_words(region_names(fit$layers)[idle]), 3)
    )
  }
}

region_guarantee <- function(
  fit,
  rates = join_words(paste("the", metric_words(fit$metric)))
) {
  claim <- say(
    "{rates} {cli::qty(fit$metric)}{?is/are each} at most
     {format_alpha(fit$alpha)}"
  )
  if (fit$method == "conformal") {
    say(
      "{guarantee_label(fit$guarantee)}: counting an abstention as no mistake,
       {claim} in each region, on average over samples. For this sample it may
       be higher, so there are no error bounds."
    )
  } else if (fit$guarantee == "as printed") {
    say(
      "{guarantee_label(fit$guarantee)}: by the published formula with your
       constant, {claim} in every trusted region."
    )
  } else if (identical(fit[["adjust"]], "none")) {
    promise(fit, adjusted_claim(fit, claim))
  } else {
    promise(fit, sentences(claim, "in every trusted region at once"))
  }
}

limits_note <- function(fit) {
  c(
    if (any(fit$table$error_lower > 0, na.rm = TRUE)) pair_note(fit),
    if (identical(fit[["adjust"]], "regions")) {
      "Any other finding holds only on its own."
    }
  )
}

undecided_note <- function(fit) {
  if (!all(is.na(fit$table$n_needed))) {
    sentences(
      needed_note(fit),
      if (shows_rows_needed(fit)) {
        "rows_needed is the rows that would hold as many."
      }
    )
  }
}

shows_rows_needed <- function(fit) {
  is.null(fit$power) && any(counted_units(fit, fit$metric) != "rows")
}

#' @param metric A character vector of names.
#' @return What `n_needed` counts for each.
#' @noRd
counted_units <- function(fit, metric) {
  rows <- vapply(metric, function(x) known_metrics[[x]]$rows %||% "rows", "")
  if (is.null(fit$columns$cluster)) {
    return(unname(rows))
  }
  ifelse(rows == "rows", "clusters", paste("clusters with", rows))
}

region_guide <- function(fit) {
  say(
    if (fit$method == "conformal") {
      "A region is trusted when it passes the conformal test, and else
       undecided."
    } else {
      "A region is trusted when its upper bound is at most
       {format_alpha(fit$alpha)}, untrusted when its lower bound is above that,
       and else undecided."
    }
  )
}

average_caveat <- paste(
  "It is about each region's average. A subgroup or a single case within a",
  "trusted region may fare worse."
)

change_caveat <- paste(
  "It says nothing of rows in no region, or of a population that has changed."
)

overlap_caveat <- paste(
  "Where regions overlap, a row is answered only if all its regions are",
  "trusted. Each bound is for a whole region; among the rows that are",
  "answered, the rate may be higher."
)

#' @param refutes A flag: could the method have called a region untrusted?
#' @noRd
region_caveats <- function(
  fit,
  overlap = length(fit$layers) > 1,
  refutes = fit$method != "conformal"
) {
  c(
    average_caveat,
    if (refutes) {
      "Undecided means that the evidence does not settle it either way."
    } else {
      say(
        "Undecided means only that nothing was certified. This method never
         calls a region untrusted, so the model may be poor there."
      )
    },
    if (overlap) overlap_caveat,
    if (!"error" %in% fit$metric) {
      "It bounds only the rates named. The overall error may be higher."
    },
    change_caveat
  )
}

#' @export
display.vouch_region_fit <- function(fit, most = Inf) {
  new_display(region_text(fit, first_rows(fit, most)), nrow(fit$table))
}

#' @return A named list of the text of some rows of a fit's table.
#' @noRd
region_text <- function(fit, table) {
  decimals <- decimals_for(fit$alpha)
  list(
    region = region_words(table$region),
    metric = if (!identical(fit$metric, "error")) {
      rep_len(fit$metric, nrow(table))
    },
    n = format_count(table$n),
    units = units_text(fit, table),
    errors = format_count(table$errors),
    error = format_rate(table$error, 0, decimals),
    lower = format_rate(table$error_lower, -1, decimals),
    upper = format_rate(table$error_upper, 1, decimals),
    status = as.character(table$status),
    n_needed = format_count(table$n_needed),
    rows_needed = if (shows_rows_needed(fit)) {
      format_count(later_column(table, "rows_needed"))
    }
  )
}

#' @export
next_steps.vouch_region_fit <- function(fit) {
  open <- fit$table$status == "undecided"
  if (!any(open)) {
    return(NULL)
  }
  table <- fit$table[open, ]
  metric <- rep_len(fit$metric, length(open))[open]
  known <- is.null(fit$power)
  settling_steps(
    fit,
    list(
      region = region_words(table$region),
      metric = if (length(fit$metric) > 1) metric
    ),
    counted_units(fit, metric),
    (if (known) later_column(table, "units")) %||% table$n,
    table$n_needed,
    if (known) later_column(table, "rows_needed")
  )
}
