# The first page of a report: all that someone who signs it must read.

# The lines of a printed page that the results and the remarks on them share,
# before the user's own text; the characters in a line; and the lines in an
# inch.
front_room <- 40
line_width <- 110
lines_an_inch <- 6.3

#' @param report A list from [worded_report()].
#' @param figure A string: the path for its picture; or `NULL`.
#' @return A character vector of lines of Markdown.
#' @noRd
front_page <- function(report, figure = NULL) {
  fits <- report$all
  titles <- report$titles
  words <- report$words
  primary <- seq_along(fits) <= length(report$fits)
  deciding <- which(primary | vapply(fits, is_obstacle, NA))
  verdict <- overall_words(
    fits[deciding],
    titles[deciding],
    primary[deciding],
    report$supporting
  )
  sample <- sample_words(fits[primary], words[primary])
  room <- front_room -
    count_lines(c(
      report$model,
      report$purpose,
      report$recommendation,
      verdict$text,
      sample
    )) -
    2 * length(report$signers)
  remarks <- front_remarks(fits, titles, words, deciding, report$supporting)
  results <- front_results(
    report,
    titles,
    room - min(count_lines(remarks), 4),
    figure
  )
  section <- function(title, lines) {
    if (length(lines) > 0) c(heading(2, title), lines)
  }
  c(
    ":::: {.front}",
    model_lines(report$model),
    section("Purpose", paragraphs(report$purpose)),
    section("Results", c(paragraphs(sample), results$lines)),
    section(
      "Verdict",
      c(
        "::: {.findings}",
        sentences(verdict$word, escape_markdown(verdict$text)),
        "",
        bullets(within_lines(remarks, room - results$height)),
        ":::",
        ""
      )
    ),
    section("Recommendation", paragraphs(report$recommendation)),
    section("Sign-off", signature_lines(report$signers)),
    "::::",
    ""
  )
}

count_lines <- function(text) {
  sum(ceiling(nchar(text) / line_width))
}

#' @param remarks A character vector, the weightiest first.
#' @return Those that fit in so many lines, and word of any others.
#' @noRd
within_lines <- function(remarks, lines) {
  if (count_lines(remarks) <= lines) {
    return(remarks)
  }
  kept <- cumsum(vapply(remarks, count_lines, 0)) < lines |
    seq_along(remarks) == 1
  c(
    remarks[kept],
    if (!all(kept)) {
      say(
        "Read the sections before signing: they have
         {count_of(sum(!kept), 'more remark')}."
      )
    }
  )
}

#' @return A string: the rows of the first primary fit, and its event.
#' @noRd
sample_words <- function(fits, words) {
  fit <- fits[[1]]
  alike <- length(unique(lapply(fits, `[[`, "n"))) == 1
  sentences(
    if (alike) "The sample:" else "The first result's sample:",
    words[[1]]$cohort %||% cohort_text(fit),
    event_note(fit)
  )
}

#' @param room The lines that they may take.
#' @return A list of the `lines` of the table and the picture, and their
#'   `height`.
#' @noRd
front_results <- function(report, titles, room, figure) {
  checks <- primary_checks(report$fits, titles)
  own <- report[["picture"]]
  inches <- if (is.null(own)) 1.1 else 2.4
  shown <- if (nrow(checks) > 0) {
    leading_checks(checks, room - lines_an_inch * inches)
  }
  plot <- own %||% if (!is.null(shown)) results_plot(shown, 5)
  list(
    lines = c(
      if (!is.null(shown)) results_table(shown),
      if (!is.null(plot) && !is.null(figure)) {
        figure_lines(plot, figure, "The main results", inches)
      },
      if (!is.null(shown)) paragraphs(results_key(shown, nrow(checks)))
    ),
    height = sum(row_heights(shown)) + lines_an_inch * inches * !is.null(plot)
  )
}

#' @param shown A data frame from [leading_checks()], of `size` checks in all.
#' @noRd
results_key <- function(shown, size) {
  sentences(
    if (any(shown$among > 1)) "A star marks the worst of several regions.",
    if (nrow(shown) < size) {
      say(
        "These are {nrow(shown)} of {format_count(size)} results; the sections
         have them all."
      )
    },
    if (!all(is.na(shown$status))) {
      say(
        "The status is read from \"Shown to be\"{ordinary}: trusted if that is
         within the target, untrusted if outside it, and else undecided.",
        ordinary = if (!all(is.na(shown$low))) ", and not from the 95% interval"
      )
    },
    "Each section gives its guarantee, and what that assumes."
  )
}

#' What the table does not show, and would mislead without
#'
#' @param deciding The numbers of the fits that make the verdict.
#' @param supporting A list of fits.
#' @return A character vector, the weightiest first.
#' @noRd
front_remarks <- function(fits, titles, words, deciding, supporting) {
  # What holds of several fits is said once, and what holds of all has no name.
  remarks <- function(each) {
    text <- unlist(each)
    owners <- split(rep(deciding, lengths(each)), in_order(as.character(text)))
    named <- lengths(owners) < length(deciding)
    who <- vapply(owners, function(at) name_some(titles[at], 2), "")
    paste0(ifelse(named, paste0(who, ": "), ""), names(owners))
  }
  chosen <- fits[deciding]
  primary <- length(fits) - length(supporting)
  failed <- deciding[deciding > primary]
  c(
    remarks(lapply(chosen, function(fit) {
      sprintf("Warning. %s", reader_warnings(fit))
    })),
    unlist(lapply(failed, function(i) {
      sprintf(
        "%s: %s",
        titles[[i]],
        shortfall_sentences(fits[[i]], "untrusted", 1)[1] %||% NULL
      )
    })),
    remarks(lapply(chosen, own_finding)),
    remarks(lapply(words[deciding], function(x) without_code(x$alerts))),
    supporting_words(supporting)[-1]
  )
}

#' @return A fit's finding, unless that only counts what the table shows.
#' @noRd
own_finding <- function(fit) {
  counting <- "^Of [^.]* untrusted[.] ?|^Limits from.*"
  finding <- sub(counting, "", describe(fit)$finding)
  if (nzchar(finding) && !is_void(fit)) finding
}

model_lines <- function(model) {
  if (length(model) > 0) {
    names <- replace(rlang::names2(model), rlang::names2(model) == "", "Model")
    c(paste0(bold(paste0(names, ":")), " ", escape_markdown(model), "  "), "")
  }
}

#' @param fits A list of the primary fits, and of the supporting ones that stand
#'   in their way.
#' @param supporting A list of all the supporting fits.
#' @param titles,primary Each fit's heading, and whether it is primary.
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
  proved <- vapply(fits[judged], has_proved_verdict, NA)
  watching <- vapply(fits, inherits, NA, "vouch_monitor")
  partial <- any(
    unlist(lapply(fits, function(fit) list_checks(fit)$status != "trusted")),
    na.rm = TRUE
  )
  meaning <- c(
    sentences(
      if (any(judged & !watching)) {
        say(
          "Every {kind}target is shown to be met{where}.",
          where = if (partial) " in the rows that the model answers"
        )
      },
      unopposed_words(supporting),
      if (any(watching)) {
        "No alarm has been raised, which is no proof that all is well."
      }
    ),
    "No target is shown to be missed, but not all are shown to be met.",
    "At least one target is shown to be missed."
  )
  list(
    word = bold(c("Trusted.", "Undecided.", "Untrusted.")[[worst]]),
    text = sentences(
      meaning[[worst]],
      if (!all(proved)) {
        "This rests on limits that are not proved for a sample of this size."
      },
      unique(unlist(Map(
        function(fit, title) {
          if (!is.null(barred_by(fit))) {
            say("{title} cannot be signed. {barred_by(fit)}")
          }
        },
        fits,
        titles
      ))),
      if (!all(judged)) {
        say(
          "This leaves out {count_of(sum(!judged), 'result')} with no
             target."
        )
      }
    )
  )
}

signature_lines <- function(signers) {
  if (length(signers) == 0) {
    return(NULL)
  }
  named <- nzchar(rlang::names2(signers))
  blank <- strrep("_", 20)
  table <- vctrs::data_frame(
    Role = ifelse(named, rlang::names2(signers), signers),
    Name = ifelse(named, signers, blank),
    Signature = blank,
    Date = strrep("_", 12)
  )
  c("::: {.signatures}", markdown_table(table, left = TRUE), ":::", "")
}
