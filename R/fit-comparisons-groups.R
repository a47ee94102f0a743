#' @export
list_checks.vouch_group_comparison <- function(fit) {
  table <- replace(fit$table, "estimate", fit$table[fit$scale])
  spec_checks(
    fit,
    table,
    paste(fit$scale, if (fit$scale == "ratio") "of" else "in", "{names}")
  )
}

#' @export
comparison_axis.vouch_group_comparison <- function(fit) {
  paste(
    if (fit$scale == "ratio") "ratio to" else "difference from",
    fit[["reference"]] %||% say("the {best_group(fit)} other group")
  )
}

best_group <- function(fit) {
  best <- unique(vapply(fit$specs, function(x) x$best %||% "highest", ""))
  if (length(best) == 1) best else "best"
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
  each <- vapply(
    fit$specs,
    function(spec) {
      template <- c(
        "at least {ends[[1]]}",
        "at most {ends[[2]]}",
        "from {ends[[1]]} to {ends[[2]]}"
      )[is.finite(spec$least) + 2 * is.finite(spec$most)]
      if (length(template) == 0) {
        return(NA_character_)
      }
      say(template, ends = format_number(c(spec$least, spec$most)))
    },
    ""
  )
  if (length(unique(each)) > 1) {
    join_words(paste(each, "for", spec_words(fit$specs)))
  } else if (!is.na(each[[1]])) {
    each[[1]]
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
    title = holdout_title(fit, "Group comparison", method_words(fit)),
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
      small_group_note(fit),
      threshold_note(fit),
      comparison_notes(fit)
    ),
    guide = check_guide,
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

small_group_note <- function(fit) {
  units <- later_column(fit$table, "units")
  at <- which.min(units)
  blocking <- is.null(fit[["reference"]]) &&
    "undecided" %in% fit$table$status[-at] &&
    units[[at]] < min(30, max(units) / 10)
  if (blocking) {
    say(
      "The group {fit$table$region[[at]]} is so small that it could be the
       best, which can leave the others undecided. A reference group avoids
       that."
    )
  }
}
