#' @export
describe.vouch_region_fit <- function(fit) {
  list(
    title = holdout_title(fit, "Certified regions", method_words(fit)),
    finding = count_statuses(standing(fit)$status, "region"),
    guarantee = region_guarantee(fit),
    alerts = skill_note(fit),
    notes = c(
      common_notes(fit),
      answered_note(fit),
      threshold_note(fit),
      limits_note(fit),
      listed_groups_note(fit),
      needed_note(fit)
    ),
    guide = region_guide(fit),
    caveats = region_caveats(fit)
  )
}

answered_note <- function(fit, rows = everyone_words(fit)) {
  say(
    "The model would answer {format_percent(fit$share_trusted)} of the
     {rows}{which}.",
    which = if (length(fit$layers) > 1 && any(standing(fit)$status != 1)) {
      ": those whose regions are all trusted"
    }
  )
}

skill_note <- function(fit) {
  idle <- which(fit[["no_skill"]] & standing(fit)$status == 1)
  if (length(idle) == 0) {
    return(NULL)
  }
  answer <- if (isTRUE(fit[["by_label"]])) {
    unique(later_column(fit$table, "label")[fit$table$n_answered > 0])
  } else {
    fit[["answers"]]$overall$label
  }
  if (length(answer) == 1 && isTRUE(answer != event_label(fit$labels))) {
    return(say(
      "Every case that is answered gets \"{answer}\", so no event is caught
       automatically."
    ))
  }
  names <- region_words(region_names(fit$layers)[idle], fit)
  say(
    "{where} model does no better than always giving one label.",
    where = if (is_everywhere(fit$layers)) {
      "Where it answers, the"
    } else {
      say(
        "In {count_of(length(names), 'trusted region')} ({some}), the",
        some = name_some(names, 1)
      )
    }
  )
}

# With one check that passed, "in every trusted region" would only puzzle.
trusted_places <- function(fit) {
  if (!is_everywhere(fit$layers)) {
    "in every trusted region at once"
  } else if (!all(fit$table$status %in% "trusted")) {
    "wherever it is trusted"
  }
}

region_guarantee <- function(
  fit,
  rates = join_words(paste("the", spec_words(fit_specs(fit))))
) {
  claim <- say(
    "{rates} {cli::qty(fit$metric)}{?is/are each} at most
     {alpha_words(fit)}"
  )
  if (fit$method == "conformal") {
    sentences(
      promise(
        fit,
        say("{claim} in each region, counting an abstention as no mistake"),
        sure = "on average over samples"
      ),
      "For this sample it may be higher, so there are no error bounds."
    )
  } else if (fit$guarantee == "as printed") {
    promise(
      fit,
      sentences(claim, "in every trusted region"),
      sure = "by the published formula with your constant"
    )
  } else if (identical(fit[["adjust"]], "none")) {
    promise(fit, adjusted_claim(fit, claim))
  } else {
    promise(fit, sentences(claim, trusted_places(fit)))
  }
}

limits_note <- function(fit) {
  c(
    if (any(fit$table$error_lower > 0, na.rm = TRUE)) pair_note(fit),
    if (identical(fit[["adjust"]], "regions")) own_finding_note
  )
}

own_finding_note <- "Any other finding holds only on its own."

needed_note <- function(fit) {
  if (!all(is.na(fit$table$n_needed))) {
    say(
      "n_needed is the {join_words(unique(counted_units(fit, fit$metric)))} that
       would settle it."
    )
  }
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
    if (!is.null(skill_note(fit))) {
      say(
        "A low error is no sign of skill. The false negative and false positive
         rates would show it: see `metric`, or certify_metrics()."
      )
    },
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
    region = region_words(table$region, fit),
    metric = if (!identical(fit$metric, "error")) {
      rep_len(fit$metric, nrow(table))
    },
    n = format_count(table$n),
    units = units_text(fit, table),
    errors = format_count(table$errors),
    error = format_rate(table$error, 0, decimals),
    error_lower = format_rate(table$error_lower, -1, decimals),
    error_upper = format_rate(table$error_upper, 1, decimals),
    status = as.character(table$status),
    on_target = display_status(fit, table)$on_target,
    n_needed = format_needed(table$n_needed, fit),
    rows_needed = if (any(counted_units(fit, fit$metric) != "rows")) {
      if (is.null(fit$power)) display_status(fit, table)$rows_needed
    }
  )
}
