# The verdict on a whole report, in a sentence or two.

#' @param fits A list of the primary fits, and of the supporting ones that stand
#'   in their way.
#' @param titles,primary Each fit's heading, and whether it is primary.
#' @param supporting A list of all the supporting fits.
#' @return A list: the verdict's `word`, in bold, and its `text`.
#' @noRd
overall_words <- function(fits, titles, primary, supporting) {
  kind <- if (length(supporting) > 0) "primary "
  verdicts <- vapply(fits, verdict_of, "")
  verdicts[!primary] <- verdicts[!primary] %|% "undecided"
  judged <- !is.na(verdicts)
  if (!any(judged)) {
    return(list(
      text = if (all(are_of_class(fits, "vouch_plan_fit"))) {
        "This is a plan, so there is no verdict yet."
      } else {
        paste0("No ", kind, "target was set, so there is no verdict.")
      }
    ))
  }
  worst <- max(match(verdicts[judged], status_levels))
  barred <- lapply(fits, barred_by)
  at <- lengths(barred) > 0
  warned <- worst < 3 && has_warned(c(fits, supporting))
  list(
    word = bold(verdict_word(fits[judged], worst, warned)),
    text = sentences(
      switch(
        worst,
        trusted_words(fits[judged], kind),
        undecided_words(fits[judged], warned),
        "At least one target is shown to be missed."
      ),
      if (warned) {
        "A monitor has raised no alarm, but its latest period was off target."
      } else if (worst == 1 && any(are_of_class(fits, "vouch_monitor"))) {
        "No alarm has been raised, which is no proof that all is well."
      },
      unopposed_words(supporting),
      unproved_words(fits[judged]),
      unique(sprintf(
        "%s cannot be signed. %s",
        titles[at],
        as.character(barred[at])
      )),
      if (!all(judged)) {
        say(
          "This leaves out {count_of(sum(!judged), 'result')} with no target."
        )
      }
    )
  )
}

#' @param fits A list of fits that have a verdict.
#' @param worst The code of the worst of those.
#' @param warned A flag: has a monitor a warning, and no alarm?
#' @noRd
verdict_word <- function(fits, worst, warned) {
  # Monitors alone certify nothing.
  if (worst == 1 && all(are_of_class(fits, "vouch_monitor"))) {
    return(if (warned) "Warning." else "No alarm.")
  }
  paste0(
    capitalised(status_levels[[worst]]),
    if (warned) ", with a warning",
    "."
  )
}

#' @inheritParams verdict_word
#' @param kind A string to put before "target", or `NULL`.
#' @noRd
trusted_words <- function(fits, kind) {
  watching <- are_of_class(fits, "vouch_monitor")
  statuses <- lapply(fits[!watching], function(fit) list_checks(fit)$status)
  if (!all(watching)) {
    say(
      "Every {kind}target is shown to be met{where}{by}{when}.",
      where = if (any(unlist(statuses) != "trusted", na.rm = TRUE)) {
        " in the rows that the model answers"
      },
      by = if (any(are_of_class(fits, "vouch_ranking"))) {
        " by at least one of the models"
      },
      when = if (any(watching)) ", as of the validation"
    )
  }
}

# Beside a warning, or a model that is passed over, the table may show a miss.
undecided_words <- function(fits, warned) {
  if (warned || any(are_of_class(fits, "vouch_ranking"))) {
    "Not every target is shown to be met."
  } else {
    "No target is shown to be missed, but not all are shown to be met."
  }
}

#' @param fits A list of fits that have a verdict.
#' @return Sentences on those whose verdict is not proved for this sample.
#' @noRd
unproved_words <- function(fits) {
  unproved <- Filter(Negate(has_proved_verdict), fits)
  on_average <- vapply(unproved, `[[`, "", "guarantee") == "on average"
  c(
    if (!all(on_average)) {
      "This rests on approximate limits, which have no proved guarantee."
    },
    if (any(on_average)) {
      "This holds on average over samples, and perhaps not for this one."
    }
  )
}
