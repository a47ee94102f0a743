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
  events <- lapply(fits[deciding], event_note)
  has_event <- lengths(events) > 0
  keys <- Map(key_words, fits[deciding], words[deciding])
  sample <- sentences(
    sample_words(fits[primary], words[primary]),
    named_remarks(events[has_event], titles[deciding][has_event]),
    named_remarks(keys, titles[deciding])
  )
  room <- front_room -
    count_lines(c(
      report$model,
      report$purpose,
      report$recommendation,
      verdict$text,
      sample
    )) -
    2 * length(report$signers)
  remarks <- front_remarks(report, deciding, c(unlist(keys), no_alarm_caveat))
  results <- front_results(
    report,
    deciding,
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

#' @return A string: the rows of the first primary fit.
#' @noRd
sample_words <- function(fits, words) {
  counts <- unique(lapply(fits, `[`, c("n", "n_events")))
  sentences(
    if (length(counts) == 1) "The sample:" else "The first result's sample:",
    words[[1]]$cohort %||% cohort_text(fits[[1]])
  )
}

#' @param words A list from [words_of()].
#' @return A character vector: what the reader must know to read a fit's
#'   figures.
#' @noRd
key_words <- function(fit, words) {
  c(
    if (!is.null(fit$sampling$prevalence)) {
      paste("This is a case-control sample.", sampling_words(fit)$alert)
    },
    if (!is.null(fit$columns$cluster) && isTRUE(fit$sampling$cap == 1)) {
      say("Each {fit$columns$cluster} counts once, however many rows it has.")
    },
    if (is.null(words[["key"]])) flag_words(fit),
    words[["key"]],
    if (has_ks(fit)) {
      "A KS estimate runs high, so what is shown of it is far more cautious."
    }
  )
}

#' @param deciding The numbers of the fits that make the verdict.
#' @param room The lines that they may take.
#' @return A list of the `lines` of the table and the picture, and their
#'   `height`.
#' @noRd
front_results <- function(report, deciding, room, figure) {
  checks <- deciding_checks(report, deciding)
  own <- report[["picture"]]
  inches <- if (is.null(own)) 1.1 else 2.4
  shown <- if (nrow(checks) > 0) {
    leading_checks(checks, room - lines_an_inch * inches)
  }
  plot <- own %||% if (!is.null(shown)) results_plot(shown, 6)
  list(
    lines = c(
      if (!is.null(shown)) results_table(shown),
      if (!is.null(plot) && !is.null(figure)) {
        figure_lines(plot, figure, "The main results", inches)
      },
      if (!is.null(shown)) {
        paragraphs(results_key(shown, nrow(checks), report$all))
      }
    ),
    height = sum(row_heights(shown)) + lines_an_inch * inches * !is.null(plot)
  )
}

#' @param shown A data frame from [leading_checks()], of `size` checks in all.
#' @param fits A list of all the report's fits.
#' @noRd
results_key <- function(shown, size, fits) {
  read <- shown$word %in% status_levels & !is.na(shown$lower + shown$upper)
  two_ends <- is.finite(shown$least + shown$most)
  deltas <- unique(vapply(fits[unique(shown$fit[read])], `[[`, 0, "delta"))
  sentences(
    if (any(shown$among > 1)) {
      "A star marks the worst of several regions, which may owe that to chance."
    },
    if (nrow(shown) < size) {
      say(
        "These are {nrow(shown)} of {format_count(size)} results, chosen from
         the worst; the sections have them all."
      )
    },
    if (any(read)) {
      say(
        "The status is read from \"Shown to be\", which has {sure} for each
         {end}: trusted if that is within the target, untrusted if outside it,
         and else undecided.",
        end = if (any(two_ends[read])) "end of each result" else "result",
        sure = sentences(
          if (length(deltas) > 1) "at least",
          format_confidence(max(deltas))
        )
      )
    },
    "Each section gives its guarantee, and what that assumes."
  )
}

#' What the table does not show, and would mislead without
#'
#' @inheritParams front_results
#' @param said A character vector of what the page says elsewhere.
#' @return A character vector, the weightiest first.
#' @noRd
front_remarks <- function(report, deciding, said) {
  verdicts <- vapply(report$all[deciding], verdict_of, "")
  deciding <- deciding[order(-match(verdicts, status_levels))]
  remarks <- function(find) {
    each <- Map(find, report$all[deciding], report$words[deciding])
    named_remarks(each, report$titles[deciding])
  }
  c(
    remarks(function(fit, words) sprintf("Warning. %s", reader_warnings(fit))),
    named_remarks(
      lapply(report$all, function(fit) without_code(outstanding(fit))),
      report$titles
    ),
    remarks(function(fit, words) own_finding(fit)),
    remarks(function(fit, words) {
      alerts <- setdiff(words$alerts, outstanding(fit))
      without_code(Filter(function(x) !any(endsWith(said, x)), alerts))
    }),
    supporting_words(report$supporting)[-1]
  )
}

#' @param each A list with a character vector for each fit.
#' @return Those remarks, after the `titles` of their fits. What holds of
#'   several fits is said once, and what holds of all has no title.
#' @noRd
named_remarks <- function(each, titles) {
  owners <- split(
    rep(seq_along(each), lengths(each)),
    in_order(as.character(unlist(each)))
  )
  named <- lengths(owners) < length(each)
  who <- vapply(owners, function(at) name_some(titles[at], 2), "")
  paste0(ifelse(named, paste0(who, ": "), ""), names(owners), recycle0 = TRUE)
}

#' @return A fit's finding, unless the table shows all of it.
#' @noRd
own_finding <- function(fit) {
  tabled <- c("vouch_monitor", "vouch_pooled_fit", "vouch_sample_comparison")
  counting <- "^Of [^.]* untrusted[.] ?|^Limits from.*|^No requirement[^.]*. ?"
  finding <- sub(counting, "", describe(fit)$finding)
  if (nzchar(finding) && !is_void(fit) && !inherits(fit, tabled)) finding
}

model_lines <- function(model) {
  if (length(model) > 0) {
    names <- replace(rlang::names2(model), rlang::names2(model) == "", "Model")
    c(paste0(bold(paste0(names, ":")), " ", escape_markdown(model), "  "), "")
  }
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
