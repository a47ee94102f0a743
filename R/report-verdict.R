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
      text = if (all(vapply(fits, inherits, NA, "vouch_plan_fit"))) {
        "This is a plan, so there is no verdict yet."
      } else {
        paste0("No ", kind, "target was set, so there is no verdict.")
      }
    ))
  }
  worst <- max(match(verdicts[judged], status_levels))
  barred <- lapply(fits, barred_by)
  at <- lengths(barred) > 0
  list(
    word = bold(c("Trusted.", "Undecided.", "Untrusted.")[[worst]]),
    text = sentences(
      switch(
        worst,
        trusted_words(fits[judged], kind),
        "No target is shown to be missed, but not all are shown to be met.",
        "At least one target is shown to be missed."
      ),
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

#' @param fits A list of fits, whose verdicts are all trusted.
#' @param kind A string to put before "target", or `NULL`.
#' @noRd
trusted_words <- function(fits, kind) {
  watching <- vapply(fits, inherits, NA, "vouch_monitor")
  statuses <- lapply(fits[!watching], function(fit) list_checks(fit)$status)
  warned <- length(unlist(lapply(fits[watching], warning_words))) > 0
  sentences(
    if (!all(watching)) {
      say(
        "Every {kind}target is shown to be met{where}{by}{when}.",
        where = if (any(unlist(statuses) != "trusted", na.rm = TRUE)) {
          " in the rows that the model answers"
        },
        by = if (any(vapply(fits, inherits, NA, "vouch_ranking"))) {
          " by at least one of the models"
        },
        when = if (any(watching)) ", as of the validation"
      )
    },
    if (warned) {
      "No alarm has been raised, but the latest period was off target."
    } else if (any(watching)) {
      "No alarm has been raised, which is no proof that all is well."
    }
  )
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
