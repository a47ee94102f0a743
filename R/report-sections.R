# A fit's own section of a report.

cohort_text <- function(fit) {
  sampling <- fit$sampling
  sentences(
    say(
      "{count_of(fit$n, 'row')}{units}{events};
       {count_of(fit$n_dropped, 'row')} dropped.",
      units = if (!is.null(sampling$clusters)) {
        say(
          " in {count_of(sampling$clusters, 'cluster')} (the independent
             units)"
        )
      } else if (are_apart(fit)) {
        ", each an independent unit"
      },
      events = if (!is.na(fit$n_events)) {
        say("; {count_of(fit$n_events, 'event')}")
      }
    ),
    if (isTRUE(fit$lazy)) {
      say("Counted in a database; the counts' digest is {fit$fingerprint}.")
    } else if (!is.na(fit$fingerprint)) {
      say("Fingerprint {fit$fingerprint}.")
    }
  )
}

#' @param primary A flag: does the first page list what the fit left undecided?
#' @noRd
fit_section <- function(fit, words, figure, primary) {
  table <- display(fit, most_shown_rows)
  table[c("n_needed", "rows_needed", "on_target")] <- NULL
  shortfall <- shortfall_table(fit, most = most_shown_rows)
  c(
    paste("**Cohort.**", escape_markdown(words$cohort %||% cohort_text(fit))),
    "",
    paragraphs(c(words$finding, words$guarantee)),
    plain_table(table, isTRUE(attr(table, "in_order"))),
    paragraphs(sentences(
      words$guide,
      if (any(endsWith(names(table), "upper"))) "Limits are rounded outward.",
      words$alerts
    )),
    report_figure(fit, figure, words$title),
    # The first page has a short list in full.
    if (NROW(shortfall) > primary * most_front_rows) {
      c(heading(3, "What fell short"), plain_shortfall(shortfall))
    },
    if (!is.null(full_advice(fit))) {
      c(heading(3, "What would settle the rest"), bullets(full_advice(fit)))
    }
  )
}

most_front_rows <- 6

plain_shortfall <- function(table) {
  shown <- drop_empty_columns(as.list(table))
  plain_table(structure(shown, size = full_size(table)), in_order = TRUE)
}

column_words <- c(
  n = "rows",
  units = "clusters",
  lower = "lower limit",
  upper = "upper limit",
  error_lower = "lower limit",
  error_upper = "upper limit",
  validity_lower = "lower limit",
  validity_upper = "upper limit",
  n_answered = "rows answered",
  to = "score",
  shown = "what the limits show",
  needed = "needed to settle it",
  oe = "observed / expected",
  oe_lower = "its lower limit",
  oe_upper = "its upper limit",
  psi = "PSI",
  p0 = "if no event",
  p1 = "if an event"
)

#' A table in a committee's words
#'
#' @param in_order A flag. Otherwise its words come first, since on a narrow
#'   screen the last columns are out of sight.
#' @noRd
plain_table <- function(table, in_order = FALSE) {
  size <- full_size(table)
  if (!in_order) {
    table <- table[order(!names(table) %in% text_columns)]
  }
  for (name in intersect(c("metric", "maximise"), names(table))) {
    table[[name]] <- plain_words(table[[name]])
  }
  for (name in intersect(c("better", "alarm", "warning"), names(table))) {
    table[[name]] <- c("no", "yes")[1 + as.logical(table[[name]])] %|% ""
  }
  numbers <- !names(table) %in% text_columns
  table[numbers] <- lapply(
    table[numbers],
    sub,
    pattern = "^-?Inf$",
    replacement = "unbounded"
  )
  known <- names(table) %in% names(column_words)
  names(table)[known] <- column_words[names(table)[known]]
  names(table) <- gsub("_", " ", names(table))
  scrolling(markdown_table(structure(table, size = size), left = !numbers))
}

report_figure <- function(fit, path, description) {
  dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
  crowded <- NULL
  plot <- withCallingHandlers(
    autoplot(fit),
    vouch_warning_crowded_plot = function(cause) {
      crowded <<- "The plot has room for only the first regions."
      invokeRestart("muffleWarning")
    }
  )
  ggplot2::ggsave(
    gsub("%", "%%", path, fixed = TRUE),
    # The guarantee stands with the table.
    plot + ggplot2::labs(caption = NULL),
    width = 7,
    height = figure_height(fit),
    dpi = 150
  )
  # The space after it keeps pandoc from printing the description as a caption.
  c(
    paste0(
      "![",
      escape_markdown(description),
      "](<",
      path,
      ">){width=100%}\\ "
    ),
    "",
    paragraphs(crowded)
  )
}
