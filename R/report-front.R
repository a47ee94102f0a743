# The first page of a report: all that someone who signs it must read.

#' @inheritParams report_lines
#' @param titles A character vector with a heading for each fit: the primary
#'   ones, and then the supporting.
#' @param words A list from [words_of()] for each.
#' @param primary A logical vector that says which are which.
#' @noRd
front_page <- function(report, titles, words, primary) {
  fits <- unname(c(report$fits, report$supporting))
  verdicts <- vapply(fits, verdict_of, "")
  deciding <- which(primary | vapply(fits, is_obstacle, NA))
  listed <- deciding[order(match(verdicts[deciding], status_levels[3:1]))]
  # What holds of every fit is said once.
  common <- if (length(fits) > 1) {
    Reduce(intersect, lapply(words, `[[`, "alerts"))
  }
  section <- function(title, lines) {
    if (length(lines) > 0) c(heading(2, title), lines)
  }
  supporting <- supporting_words(report$supporting)
  c(
    model_lines(report$model),
    section("Purpose", paragraphs(report$purpose)),
    section(
      "Verdict",
      c(
        "::: {.findings}",
        overall_lines(
          fits[deciding],
          titles[deciding],
          primary[deciding],
          report$supporting
        ),
        unlist(Map(finding_lines, titles, fits, words, list(common))[listed]),
        paragraphs(common),
        ":::",
        ""
      )
    ),
    section("What fell short", front_shortfall(fits[listed], primary[listed])),
    section(
      "Supporting results",
      c(paragraphs(utils::head(supporting, 1)), bullets(supporting[-1]))
    ),
    section("Recommendation", paragraphs(report$recommendation)),
    section("Sign-off", signature_lines(report$signers))
  )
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
#' @inheritParams front_page
#' @noRd
overall_lines <- function(fits, titles, primary, supporting) {
  kind <- if (length(supporting) > 0) "primary "
  verdicts <- vapply(fits, verdict_of, "")
  verdicts[!primary] <- verdicts[!primary] %|% "undecided"
  judged <- !is.na(verdicts)
  if (!any(judged)) {
    return(paragraphs(
      if (all(vapply(fits, inherits, NA, "vouch_plan_fit"))) {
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
      },
      unlist(lapply(fits, outstanding))
    ),
    "No target is shown to be missed, but not all are shown to be met.",
    "At least one target is shown to be missed."
  )
  c(
    paste(
      bold(c("Trusted.", "Undecided.", "Untrusted.")[[worst]]),
      escape_markdown(sentences(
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
            "This leaves out {count_of(sum(!judged), 'result')} below with no
             target."
          )
        }
      ))
    ),
    ""
  )
}

finding_lines <- function(title, fit, words, common) {
  text <- sentences(words$finding, setdiff(words$alerts, common))
  c(
    paste("-", bold(paste0(title, ".")), escape_markdown(text)),
    paste0("    ", warning_lines(fit), recycle0 = TRUE),
    ""
  )
}

front_shortfall <- function(fits, primary) {
  statuses <- lapply(primary, function(x) c("untrusted", if (x) "undecided"))
  each <- Map(shortfall_table, fits, statuses, most_front_rows)
  each <- Filter(Negate(is.null), each)
  if (length(each) == 0) {
    return(NULL)
  }
  table <- stack_frames(lapply(each, function(x) vctrs::new_data_frame(c(x))))
  left <- sum(vapply(each, full_size, 0)) - nrow(table)
  c(
    plain_shortfall(table[order(table$status != "untrusted"), ]),
    paragraphs(
      if (left > 0) say("The sections list {format_count(left)} more.")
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
