# A fit on the console: briefly in print(), and in full in summary().

# The lines that a short print may take beyond its table.
most_printed_lines <- 8

#' @return A list as from [describe()], with the verdict at the head of the
#'   `finding`, and with the `alerts` that any fit may have.
#' @noRd
words_of <- function(fit) {
  words <- describe(fit)
  verdict <- verdict_of(fit)
  if (is_void(fit)) {
    words[c("finding", "guarantee")] <- list("Nothing is trusted.", void_words)
    words[c("alerts", "notes", "guide")] <- list(NULL, common_notes(fit), NULL)
  }
  words$finding <- sentences(
    if (!is.na(verdict)) {
      say(
        "Verdict: {verdict}{why}.",
        why = if (is_void(fit) && verdict == "undecided") ", given the warning"
      )
    },
    words$finding
  )
  truth <- truth_words(fit)
  words$alerts <- c(
    truth$alert,
    sampling_words(fit)$alert,
    by_chance_note(fit),
    words$alerts,
    site_note(fit),
    dropped_note(fit),
    fit$notes
  )
  words$assumes <- c(words$assumes %||% holdout_assumptions(fit), truth$assumes)
  words
}

wrap_lines <- function(text, ...) {
  strwrap(text, min(getOption("width"), 80) + 1, ...)
}

opening_lines <- function(fit, words) {
  wrap_lines(c(
    words$title,
    words$finding,
    paste("Warning:", fit$cautions, recycle0 = TRUE)
  ))
}

#' @return A list of the `table`'s lines, and of one that says how many rows are
#'   `left` out, if any are.
#' @noRd
printed_table <- function(fit, n) {
  table <- display(fit, n)
  left <- full_size(table) - n
  list(
    table = if (nrow(table) > 0) {
      table_lines(utils::head(table, n), getOption("width"))
    },
    left = if (left > 0) say("... and {format_count(left)} more; see tidy().")
  )
}

#' @rdname vouch_fit
#' @export
print.vouch_fit <- function(x, ..., n = 30) {
  local_call()
  if (!identical(n, Inf)) {
    check_whole(n)
  }
  fit <- check_fit(x)
  words <- words_of(fit)
  shown <- printed_table(fit, n)
  opening <- opening_lines(fit, words)
  closing <- wrap_lines(words$guarantee)
  remarks <- function(text) wrap_lines(sentences(text, "More in summary()."))
  room <- most_printed_lines - length(c(opening, shown$left, closing))
  gap <- if (room - 2 >= max(2, length(remarks(words$alerts)))) ""
  room <- room - 2 * length(gap)
  # Alerts always show, and then each note that there is room for.
  kept <- Reduce(
    function(kept, note) {
      if (length(remarks(c(kept, note))) <= room) c(kept, note) else kept
    },
    c(words$notes[1], brief_advice(fit), words$notes[-1]),
    words$alerts
  )
  writeLines(c(
    opening,
    gap,
    shown$table,
    shown$left,
    gap,
    closing,
    remarks(kept)
  ))
  invisible(x)
}

#' @rdname vouch_fit
#' @export
summary.vouch_fit <- function(object, ...) {
  row <- glance(object, ...)
  structure(
    row,
    class = c("vouch_summary", class(row)),
    fit = check_fit(object)
  )
}

#' @export
print.vouch_summary <- function(x, ...) {
  local_call()
  fit <- attr(x, "fit")
  # A part of it, or several bound together, is only a table.
  if (is.null(fit) || !identical(c(x), c(glance(fit)))) {
    return(NextMethod())
  }
  words <- words_of(fit)
  section <- function(title, text) {
    if (length(text) > 0) {
      c("", title, wrap_lines(paste("*", text), exdent = 2))
    }
  }
  writeLines(c(
    opening_lines(fit, words),
    "",
    unlist(printed_table(fit, 100)),
    "",
    wrap_lines(c(words$guarantee, words$alerts)),
    section("What fell short", shortfall_sentences(fit, most = 20)),
    section("What would settle it", full_advice(fit)),
    section("Notes", c(words$guide, setdiff(words$notes, words$assumes))),
    section("It assumes", words$assumes),
    section("It does not promise", words$caveats)
  ))
  invisible(x)
}
