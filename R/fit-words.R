# Sentences that several kinds of fit share.

holdout_title <- function(fit, name, detail = NULL) {
  compared <- unlist(fit$columns[c("estimate", "truth")])
  paste0(
    name,
    if (length(compared) > 0) ": ",
    paste(compared, collapse = " against "),
    if (!is.null(detail)) paste0(" (", detail, ")")
  )
}

#' @param claim A string: what holds.
#' @return A sentence that says how sure that is.
#' @noRd
promise <- function(fit, claim) {
  confidence <- format_confidence(fit$delta)
  if (fit$guarantee == "approximate") {
    return(paste0(
      "No proved guarantee (approximate): with roughly ",
      confidence,
      " if the sample is large enough, ",
      claim,
      "."
    ))
  }
  paste0(
    "Guarantee (",
    fit$guarantee,
    if (isTRUE(fit$reused)) "), void if any row was used before" else ")",
    ": with ",
    confidence,
    ", ",
    claim,
    if (fit$guarantee == "anytime") {
      ", however often rows are added, provided that each rate stays constant"
    },
    "."
  )
}

pair_note <- function(fit) {
  pair <- format_percent(1 - 2 * fit$delta, -1, decimals_for(fit$delta) - 2)
  paste0(
    "Each side of the limits ",
    if (all(fit$table$guarantee == "approximate")) "aims at " else "has ",
    format_confidence(fit$delta),
    "; as a pair, that is ",
    pair,
    "."
  )
}

common_notes <- function(fit) {
  c(
    if (
      !is.na(fit$labels$event) &&
        !is.null(fit$columns$truth) &&
        is.null(fit$reduction)
    ) {
      paste0(
        "The event is ",
        fit$columns$truth,
        " = ",
        event_words(fit$labels),
        "."
      )
    },
    if (fit$n_dropped > 0) {
      paste0(
        "Dropped for missing values: ",
        count_of(fit$n_dropped, "row"),
        ". The result speaks only of complete rows."
      )
    },
    sampling_notes(fit),
    fit$notes,
    unique(unlist(lapply(layer_terms(fit[["layers"]]), `[[`, "notes")))
  )
}

threshold_note <- function(fit) {
  if (isTRUE(!is.na(fit$threshold))) {
    paste0(
      "The model predicts the event where ",
      fit$columns$estimate,
      " is above ",
      format_exactly(fit$threshold),
      "."
    )
  }
}

fixed_size_assumption <- "The sample's size was not chosen by its result."

holdout_assumption <- "The model was not trained or tuned on these rows."

holdout_assumptions <- function(fit) {
  c(
    sampling_assumption(fit),
    holdout_assumption,
    "The regions and the settings were chosen without looking at these labels.",
    listed_groups_note(fit),
    if (fit$method == "anytime") {
      "Each rate stays constant while rows are added."
    } else {
      fixed_size_assumption
    }
  )
}

#' The proof conditions on each row's group, which joined sets and clusters bar
#'
#' @param needed A flag: does the proof need the list beforehand?
#' @noRd
listed_groups_note <- function(
  fit,
  needed = length(fit$layers) > 1 || !is.null(fit$columns$cluster)
) {
  if (needed && has_groups(fit$layers)) {
    paste(
      "The guarantee takes the list of groups as fixed before these rows were",
      "drawn."
    )
  }
}

#' @param status A factor or text, with a value for each name.
#' @param failed,open Strings that start a sentence.
#' @return Sentences that name what is untrusted, and then what is undecided.
#' @noRd
name_concerns <- function(
  names,
  status,
  failed = "Untrusted",
  open = "Undecided"
) {
  sentence <- function(start, which) {
    if (any(status == which)) {
      paste0(start, ": ", name_some(names[status == which], 8), ".")
    }
  }
  c(sentence(failed, "untrusted"), sentence(open, "undecided"))
}

# A rule or a condition that is everything.
region_words <- function(names) {
  replace(names, names == "TRUE", "all rows")
}

#' @param names A character vector of fields.
#' @return The settings that every fit has, and those fields.
#' @noRd
list_settings <- function(fit, names) {
  c(
    fit$columns,
    list(event = event_label(fit$labels)),
    fit[intersect(c("method", "guarantee", "delta", names), names(fit))],
    list(
      cluster_cap = if (!is.null(fit$columns$cluster)) fit$sampling$cap,
      max_weight = if (!is.null(fit$columns$weights)) fit$sampling$max_weight
    )
  )
}

#' @return A named list of the code of each term that has a name of its own.
#' @noRd
definitions <- function(terms) {
  code <- vapply(terms, function(term) code_text(term$expr), character(1))
  code <- code[code != names(code) & code != "TRUE"]
  rlang::set_names(as.list(code), sprintf("definition of %s", names(code)))
}

# The names of metrics, as code spells them.
plain_words <- function(text) {
  spelt <- c(
    false_negative = "missed events",
    false_positive = "non-events flagged",
    false_discovery = "wrong flags",
    false_omission = "events among the unflagged",
    net_benefit = "net benefit"
  )
  for (name in names(spelt)) {
    text <- gsub(paste0("\\b", name, "\\b"), spelt[[name]], text)
  }
  replace(text, text == "oe", "observed / expected")
}
