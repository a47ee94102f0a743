#' @param report A list of `fits`, which may be named; `model`; and `signers`.
#' @param figure_path A function of a fit's number that gives a path for its
#'   plot.
#' @return A character vector of lines of Markdown.
#' @noRd
report_lines <- function(report, figure_path) {
  fits <- report$fits
  words <- lapply(fits, describe)
  given <- rlang::names2(fits)
  titles <- trimws(ifelse(
    nzchar(given),
    given,
    vapply(words, `[[`, "", "title")
  ))
  shared <- lapply(c(assumes = "assumes", caveats = "caveats"), function(part) {
    shared_sentences(lapply(words, `[[`, part))
  })
  calm <- lengths(lapply(words, `[[`, "concerns")) == 0
  sections <- lapply(seq_along(fits), function(i) {
    c(
      heading(2, titles[[i]]),
      fit_section(fits[[i]], words[[i]], shared, figure_path(i))
    )
  })
  c(
    model_lines(report$model),
    heading(2, "Findings"),
    "::: {.findings}",
    unlist(Map(finding_lines, titles, fits, words)[order(calm)]),
    ":::",
    "",
    paragraphs(if (length(fits) > 1) joint_confidence(fits)),
    unlist(sections),
    shared_lines("What the results assume", shared$assumes, titles),
    shared_lines("What the results do not promise", shared$caveats, titles),
    signature_lines(report$signers),
    heading(2, "Versions"),
    paragraphs(c(versions_text(), fingerprint_text))
  )
}

model_lines <- function(model) {
  if (length(model) > 0) {
    names <- replace(rlang::names2(model), rlang::names2(model) == "", "Model")
    c(
      paste0(
        "**",
        escape_markdown(names),
        ":** ",
        escape_markdown(model),
        "  "
      ),
      ""
    )
  }
}

warning_lines <- function(fit) {
  if (length(fit$cautions) > 0) {
    vctrs::vec_interleave(
      paste("**Warning.**", escape_markdown(fit$cautions)),
      ""
    )
  }
}

finding_lines <- function(title, fit, words) {
  c(
    paste0("**", escape_markdown(title), "**"),
    "",
    bullets(c(words$concerns, words$finding)),
    warning_lines(fit)
  )
}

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
      } else if (is.null(fit$columns$cluster) && is.null(sampling$survey)) {
        ", each an independent unit"
      },
      events = if (!is.na(fit$n_events)) {
        say("; {count_of(fit$n_events, 'event')}")
      }
    ),
    if (!is.na(fit$fingerprint)) say("Fingerprint {fit$fingerprint}.")
  )
}

fingerprint_text <- paste(
  "A fingerprint is of the columns that a result used, or of a database's",
  "counts. It changes with their values, but not with the order of the rows."
)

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
  c(
    heading(2, "Sign-off"),
    "::: {.signatures}",
    markdown_table(table, left = TRUE),
    ":::",
    ""
  )
}

fit_section <- function(fit, words, shared, figure) {
  own <- function(title, part) {
    text <- setdiff(words[[part]], names(shared[[part]]))
    if (length(text) > 0) c(heading(3, title), bullets(text))
  }
  steps <- next_steps(fit)
  table <- display(fit, most_shown_rows)
  table[c("n_needed", "rows_needed")] <- NULL
  notes <- words$notes[!grepl("^(n|rows)_needed", words$notes)]
  c(
    paste("**Cohort.**", escape_markdown(cohort_text(fit))),
    "",
    paragraphs(words$guarantee),
    plain_table(table),
    paragraphs(sentences(
      words$guide,
      if ("upper" %in% names(table)) "Limits are rounded outward.",
      setdiff(notes, words$assumes)
    )),
    report_figure(fit, figure, words$title),
    if (!is.null(steps)) {
      c(
        heading(3, "What would settle what is open"),
        paragraphs(steps$advice),
        plain_table(steps$table)
      )
    },
    own("What it also assumes", "assumes"),
    own("What else it does not promise", "caveats"),
    heading(3, "Settings"),
    scrolling(markdown_table(settings_table(fit)))
  )
}

column_words <- c(
  n = "rows",
  units = "clusters",
  lower = "lower limit",
  upper = "upper limit",
  oe = "observed / expected",
  oe_lower = "its lower limit",
  oe_upper = "its upper limit",
  p0 = "if no event",
  p1 = "if an event"
)

#' A table in a committee's words
#'
#' Its words come first, since on a narrow screen the last columns are out of
#' sight.
#' @noRd
plain_table <- function(table) {
  if (is.null(table)) {
    return(NULL)
  }
  size <- full_size(table)
  left <- names(table) %in% c(text_columns, "counting")
  table <- table[order(!left)]
  for (name in intersect(c("metric", "watched"), names(table))) {
    table[[name]] <- plain_words(table[[name]])
  }
  numbers <- !sort(left, decreasing = TRUE)
  table[numbers] <- lapply(
    table[numbers],
    sub,
    pattern = "^-?Inf$",
    replacement = "none"
  )
  known <- names(table) %in% names(column_words)
  names(table)[known] <- column_words[names(table)[known]]
  names(table) <- gsub("_", " ", names(table))
  scrolling(markdown_table(structure(table, size = size), left = !numbers))
}

settings_table <- function(fit) {
  shown <- c(
    settings(fit),
    list("fitted by" = paste("vouch", fit$package_version))
  )
  shown <- Filter(function(x) length(x) > 0 && !anyNA(x), shown)
  shown <- shown[!duplicated(names(shown))]
  if (!is.null(shown$metric)) {
    shown$metric <- plain_words(shown$metric)
  }
  data.frame(
    setting = names(shown),
    choice = sub(
      "^Inf$",
      "none",
      vapply(shown, function(x) toString(as_text(x)), "")
    ),
    row.names = NULL
  )
}

joint_confidence <- function(fits) {
  delta <- sum(vapply(fits, `[[`, 0, "delta"))
  proved <- all(
    vapply(fits, `[[`, "", "guarantee") %in% c("finite-sample", "anytime"),
    !"none" %in% lapply(fits, `[[`, "adjust")
  )
  paste0(
    "Each guarantee stands on its own.",
    if (proved && delta < 1) {
      paste0(
        " They all hold together with at least ",
        format_confidence(delta),
        "."
      )
    }
  )
}

scrolling <- function(table) {
  c("::: {.scrolling}", table, ":::", "")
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

versions_text <- function() {
  say(
    "Written by vouch {getNamespaceVersion('vouch')} on R {getRversion()} with
     ggplot2 {getNamespaceVersion('ggplot2')} and pandoc
     {rmarkdown::pandoc_version()}. The proof of each guarantee is in the
     package's vignette, Guarantees and their proofs."
  )
}
