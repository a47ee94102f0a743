#' @export
list_checks.vouch_group_comparison <- function(fit) {
  table <- replace(fit$table, "estimate", fit$table[fit$scale])
  spec_checks(fit, table, paste("{names}", fit$scale))
}

#' @export
comparison_axis.vouch_group_comparison <- function(fit) {
  paste(
    if (fit$scale == "ratio") "ratio to" else "difference from",
    fit[["reference"]] %||% "the highest other group"
  )
}

#' @export
settings.vouch_group_comparison <- function(fit) {
  c(
    list_settings(fit, c("threshold", "reference")),
    list(metric = spec_names(fit$specs)),
    rlang::set_names(list(tolerance_text(fit)), fit$scale),
    spec_definitions(fit)
  )
}

tolerance_text <- function(fit) {
  spec <- fit$specs[[1]]
  ends <- format_number(c(spec$least, spec$most))
  if (is.finite(spec$most)) {
    paste("from", ends[[1]], "to", ends[[2]])
  } else if (is.finite(spec$least)) {
    paste("at least", ends[[1]])
  }
}

#' @export
display.vouch_group_comparison <- function(fit, most = Inf) {
  table <- first_rows(fit, most)
  display_comparison(
    fit,
    table,
    display_values(table[c("estimate", fit$scale)])
  )
}

#' @export
describe.vouch_group_comparison <- function(fit) {
  counts <- headline(fit)
  tolerance <- tolerance_text(fit)
  subject <- say(
    "each group's {join_words(spec_words(fit$specs))}, as a
     {comparison_axis(fit)}"
  )
  list(
    title = holdout_title(fit, "Group comparison", fit$method),
    finding = if (is.null(tolerance)) {
      paste0("These are limits on ", subject, ". No tolerance was set.")
    } else {
      count_statuses(fit$table$status, "comparison")
    },
    alerts = if (!is.null(tolerance)) {
      say("The tolerance is that {subject}, is {tolerance}.")
    },
    guarantee = partial_promise(
      fit,
      adjusted_claim(fit, "the tolerance is met", "group")
    ),
    notes = c(
      if (counts$n_undecided > 0) {
        "Undecided does not mean that the groups are alike."
      },
      worst_served_words(fit),
      small_group_note(fit),
      flagged_note(fit),
      threshold_note(fit),
      comparison_notes(fit)
    ),
    guide = check_guide,
    assumes = holdout_assumptions(fit),
    caveats = c(
      say(
        "It says whether the groups differ, not why, or whether that is fair
         or lawful."
      ),
      average_caveat,
      change_caveat
    )
  )
}

flagged_note <- function(fit) {
  if (is.null(fit$columns$truth) && isTRUE(is.na(fit$threshold))) {
    say(
      "A row is flagged where {fit$columns$estimate} =
       {event_words(fit$labels)}."
    )
  }
}

# With no reference the highest group passes, even where high is bad.
worst_served_words <- function(fit) {
  harms <- vapply(
    fit$specs,
    function(spec) spec$better %||% known_metrics[[spec$name]]$better,
    ""
  )
  harms <- fit$specs[harms %in% "lower" & is.null(fit[["reference"]])]
  table <- fit$table[fit$table$metric %in% spec_names(harms)[1], ]
  if (!all(is.na(table$estimate))) {
    paste0(
      " For the ",
      spec_words(harms[1]),
      " lower is better, so the standard is set by the worst served group, ",
      table$region[[which.max(table$estimate)]],
      ", and a group outside the tolerance is served better. To judge the ",
      "worst served, compare it with a reference group."
    )
  }
}

small_group_note <- function(fit) {
  units <- later_column(fit$table, "units")
  at <- which.min(units)
  blocking <- is.null(fit[["reference"]]) &&
    "undecided" %in% fit$table$status[-at] &&
    units[[at]] < min(30, max(units) / 10)
  if (blocking) {
    say(
      "The group {fit$table$region[[at]]} is so small that it could be the
       highest, which can leave the others undecided. A reference group avoids
       that."
    )
  }
}
