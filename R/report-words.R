# A report is for someone who never opens R: it uses the reader's names for
# things, and keeps what is said to the analyst for the appendix.

# The metrics whose names in code are not those of a report.
report_metrics <- c(
  auc = "AUC",
  ppv = "PPV",
  npv = "NPV",
  f1 = "F1 score",
  flagged = "share flagged",
  brier = "Brier score",
  slope = "calibration slope",
  intercept = "calibration intercept",
  gini = "Gini",
  ks = "KS distance",
  mae = "mean absolute error",
  rmse = "RMSE",
  mape = "MAPE"
)

relabel <- function(names, labels) {
  known <- names %in% names(labels)
  replace(names, known, labels[names[known]])
}

check_labels <- function(labels) {
  check_text(labels, "labels")
  if (
    length(labels) > 0 && (!rlang::is_named(labels) || anyDuplicated(labels))
  ) {
    refuse_argument(
      "labels",
      "distinct, and named by the columns that they label",
      labels,
      "Write c(risk = \"Predicted risk\")."
    )
  }
}

#' @return A character vector: the columns that a fit's words may name.
#' @noRd
named_columns <- function(fit) {
  c(
    unlist(fit$columns),
    layer_columns(fit[["layers"]]),
    fit[["models"]],
    as.character(fit$table[["feature"]])
  )
}

#' A copy of a fit whose sentences, tables and plots use the reader's names
#'
#' @param labels A character vector named by columns, or `NULL`.
#' @param event A string, or `NULL`.
#' @param columns The names of the columns that any fit of the report used.
#' @noRd
labelled_fit <- function(fit, labels, event, columns) {
  named <- intersect(
    c("truth", "estimate", "baseline", "time", "cluster"),
    names(fit$columns)
  )
  decision <- labels[names(labels) %in% fit$columns$estimate]
  # A column may have a metric's name, and the label is then the column's.
  of_metrics <- labels[!names(labels) %in% columns]
  fit$metric_names <- c(of_metrics, without_own(report_metrics, fit))
  fit$columns[named] <- lapply(fit$columns[named], relabel, labels)
  for (name in intersect(c("model", "feature"), names(fit$table))) {
    fit$table[[name]] <- relabel(as.character(fit$table[[name]]), labels)
  }
  fit$models <- relabel(fit[["models"]], labels)
  if (!is.null(event) && !is.na(fit$labels$event)) {
    fit$event_name <- event
    fit$columns$truth <- if (!is.null(fit$columns$truth)) event
  }
  if (!is.null(fit[["specs"]])) {
    fit$specs[] <- lapply(fit$specs, labelled_spec, fit, of_metrics, decision)
  }
  fit$reader_labels <- labels
  if (length(labels) > 0) {
    shown <- lapply(unname(fit[["layers"]]), labelled_regions, fit, labels)
    fit$shown <- c(unlist(shown), fit[["shown"]])
  }
  fit
}

#' @param labels The reader's names for metrics.
#' @param decision The label of the column of estimates, or nothing.
#' @noRd
labelled_spec <- function(spec, fit, labels, decision) {
  spec$shown <- plain_words(spec$name, fit)
  shared <- spec$name == "flagged" && !is.null(spec[["words"]])
  if (spec$name %in% names(labels)) {
    spec$words <- labels[[spec$name]]
  } else if (shared && length(decision) == 1) {
    value <- relabel(event_words(fit$labels), yes_and_no)
    spec$words <- paste0("share with ", decision, ": ", value)
  }
  spec
}

yes_and_no <- c("TRUE" = "yes", "FALSE" = "no")

#' @return The words for a layer's regions, named by their names.
#' @noRd
labelled_regions <- function(layer, fit, labels) {
  words <- if (layer$kind == "groups") {
    keys <- Map(labelled_keys, layer$keys, layer$terms)
    keys <- lapply(keys, relabel, yes_and_no)
    parts <- Map(paste, relabel(names(keys), labels), keys, sep = ": ")
    do.call(paste, c(unname(parts), sep = ", "))
  } else {
    # A column is a whole name in a condition's code, outside its quotes.
    code <- region_words(layer$names, fit)
    found <- gregexpr('"[^"]*"|[[:alpha:].][[:alnum:]._]*', code)
    regmatches(code, found) <- lapply(regmatches(code, found), relabel, labels)
    code
  }
  rlang::set_names(words, layer$names)
}

# What marks a sentence as advice on how to call a function.
code_pattern <- paste(
  "`|[[:alnum:]_][(][)]|(^| )[?][a-z]",
  "\\b(adjust|method|censoring) = \"|\\bcluster = ",
  "\\b(na_rm|n_needed|rows_needed|by_label)\\b",
  sep = "|"
)

#' @param text A character vector of remarks.
#' @return What each says before its first clause that has R code, if anything.
#' @noRd
without_code <- function(text) {
  text <- as.character(text)
  at <- regexpr(code_pattern, text)
  before <- substr(text, 1, at - 1)
  ended <- grepl("[.:;] ", before)
  kept <- ifelse(
    ended,
    sub("[.:;] ((?![.:;] ).)*$", ".", before, perl = TRUE),
    ""
  )
  kept <- ifelse(at > 0, kept, text)
  kept[nzchar(kept)]
}

#' @param words A list from [words_of()].
#' @return The remarks on a fit that have R code, in full.
#' @noRd
analyst_remarks <- function(fit, words) {
  text <- c(fit$cautions, words$alerts, full_advice(fit))
  unname(text[grepl(code_pattern, text)])
}

#' @return A character vector: a fit's warnings, for any reader.
#' @noRd
reader_warnings <- function(fit) {
  vapply(
    fit$cautions,
    function(x) c(without_code(x), "The appendix has it in full.")[[1]],
    "",
    USE.NAMES = FALSE
  )
}

capitalised <- function(text) {
  paste0(toupper(substr(text, 1, 1)), substring(text, 2), recycle0 = TRUE)
}
