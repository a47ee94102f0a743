# A fit's own section of a report.

fingerprint_words <- function(fit) {
  if (isTRUE(fit$lazy)) {
    say("Counted in a database; the counts' digest is {fit$fingerprint}.")
  } else if (!is.na(fit$fingerprint)) {
    say("Fingerprint {fit$fingerprint}.")
  }
}

#' @param words A list from [words_of()].
#' @param figure A string: the path for its plot.
#' @noRd
fit_section <- function(fit, words, figure) {
  table <- display(fit, most_shown_rows)
  table[c("n_needed", "rows_needed", "on_target")] <- NULL
  if (!is.null(table[["region"]])) {
    table$region <- region_words(table[["region"]], fit)
  }
  # The table has every status, so the list gives only the first in full.
  shortfall <- shortfall_table(fit, most = 12)
  advice <- grep(code_pattern, full_advice(fit), value = TRUE, invert = TRUE)
  sample <- words$cohort %||%
    sentences(cohort_text(fit), fingerprint_words(fit))
  c(
    paste("**Sample.**", escape_markdown(sample)),
    warning_lines(reader_warnings(fit)),
    "",
    paragraphs(c(sentences(words$finding, flag_words(fit)), words$guarantee)),
    plain_table(table, fit, isTRUE(attr(table, "in_order"))),
    paragraphs(sentences(
      words$guide,
      if (any(endsWith(names(table), "upper"))) "Limits are rounded outward.",
      without_code(words$alerts)
    )),
    report_figure(fit, figure, words$title),
    if (!is.null(shortfall)) {
      c(heading(3, "What fell short"), plain_shortfall(shortfall, fit))
    },
    if (length(advice) > 0) {
      c(heading(3, "What would settle the rest"), bullets(advice))
    }
  )
}

plain_shortfall <- function(table, fit) {
  shown <- drop_empty_columns(as.list(table))
  plain_table(structure(shown, size = full_size(table)), fit, in_order = TRUE)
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
  waiting = "labels still to come",
  p0 = "if no event",
  p1 = "if an event"
)

#' A table in a committee's words
#'
#' @param in_order A flag. Otherwise its words come first, since on a narrow
#'   screen the last columns are out of sight.
#' @noRd
plain_table <- function(table, fit, in_order) {
  size <- full_size(table)
  if (!in_order) {
    table <- table[order(!names(table) %in% text_columns)]
  }
  for (name in intersect(c("metric", "maximise"), names(table))) {
    table[[name]] <- plain_words(table[[name]], fit)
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
  crowded <- NULL
  plot <- withCallingHandlers(
    autoplot(fit),
    vouch_warning_crowded_plot = function(cause) {
      crowded <<- "The plot has room for only the first regions."
      invokeRestart("muffleWarning")
    }
  )
  c(
    figure_lines(plot, path, description, figure_height(fit)),
    paragraphs(crowded)
  )
}

#' Save a plot 7 inches wide, and give the lines that show it
#' @noRd
figure_lines <- function(plot, path, description, inches) {
  dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
  ggplot2::ggsave(
    gsub("%", "%%", path, fixed = TRUE),
    # The guarantee stands with the table.
    plot + ggplot2::labs(caption = NULL),
    width = 7,
    height = inches,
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
    ""
  )
}

#' @param front The lines of the first page, which are not said again.
#' @noRd
supporting_section <- function(fits, front) {
  text <- supporting_words(fits)
  unsaid <- Filter(function(x) !all(bullets(x) %in% front), text[-1])
  if (length(text) > 0) {
    c(
      heading(2, "What the supporting results leave open"),
      paragraphs(text[[1]]),
      bullets(unsaid)
    )
  }
}

# A threshold that a fit chose is its finding, and is not said twice.
flag_words <- function(fit) {
  if (!inherits(fit, "vouch_threshold_fit")) threshold_note(fit)
}
