zero_one <- c("0" = "0", "1" = "1", "FALSE" = "0", "TRUE" = "1")

#' Read the true labels
#'
#' @param source A list from [new_source()].
#' @param column A string.
#' @return A list: `levels` (character), `zero_one` (a flag: are they logical or
#'   0/1?), `seen` (the levels that occur), `event` (an index into `levels`, so
#'   far `NA`), `unseen` (the index of a label whose name is not yet known) and
#'   `aliases` (levels, named by their SPSS or Stata labels).
#' @noRd
find_labels <- function(source, column) {
  truth <- seen_values(source, column)
  found <- encode_text(truth, column)
  if (is.double(truth) && any(found$values != floor(unclass(found$values)))) {
    refuse(
      "labels",
      c(
        "{.field {column}} must hold labels, not fractions.",
        i = "{.arg truth} comes before {.arg estimate}; are they swapped?",
        i = "If the model predicts a number, give {.code amount({column})}."
      ),
      column = column
    )
  }
  seen <- unique(found$text[stable_order(list(found$values))])
  check_spelling(seen, column)
  levels <- if (is.factor(truth)) unique(as_text(levels(truth))) else seen
  levels <- levels[!is_blank(levels)]
  pair <- Find(
    function(pair) all(levels %in% pair),
    list(c("0", "1"), c("FALSE", "TRUE"))
  )
  if (length(levels) < 2 && !is.null(pair)) {
    levels <- pair
  }
  list(
    levels = levels,
    zero_one = !is.null(pair),
    seen = seen,
    event = NA_integer_,
    unseen = NA_integer_,
    aliases = label_aliases(value_labels(source$given[[column]]))
  )
}

label_aliases <- function(codes) {
  if (length(codes) > 0) rlang::set_names(as_text(codes), names(codes))
}

check_spelling <- function(text, column) {
  alike <- lookalikes(text)
  if (length(alike) > 0) {
    refuse(
      "labels",
      c(
        "Labels in {.field {column}} differ only in case or spaces:
       {.val {alike}}.",
        i = "Give each one spelling, as with {.code tolower(trimws(x))}."
      ),
      column = column,
      alike = alike
    )
  }
}

#' @return The index in `labels$levels` of each string, or `NA`.
#' @noRd
match_labels <- function(text, labels) {
  at <- match(text, one_spelling(labels$levels))
  if (length(labels$aliases) > 0) {
    at[is.na(at)] <- match(labels$aliases[text[is.na(at)]], labels$levels)
  }
  if (labels$zero_one) {
    at[is.na(at)] <- match(
      zero_one[text[is.na(at)]],
      zero_one[labels$levels],
      incomparables = NA
    )
  }
  at
}

#' Encode a column of labels in the truth's own codes
#'
#' SPSS and Stata labels say what a value means, so they decide before its code.
#' @return A list from [encode_text()].
#' @noRd
encode_labels <- function(source, column, labels, with_rows = FALSE) {
  x <- if (with_rows) {
    get_column(rows_of(source), column)
  } else {
    seen_values(source, column)
  }
  found <- encode_text(x, column, with_rows)
  own <- value_labels(source$given[[column]])
  meant <- if (length(own) > 0) {
    names(own)[match(found$text, as_text(own))]
  } else if (!column %in% source$columns$truth) {
    if (all(found$text %in% c(NA, names(labels$aliases)))) found$text
  }
  spelt <- c(labels$aliases, rlang::set_names(labels$levels))
  known <- meant %in% names(spelt)
  found$text[known] <- spelt[meant[known]]
  found
}

#' @param with_rows A flag: is each row's place among the values wanted?
#' @return A list: the column's distinct `values`, and their `codes` in
#'   `labels$levels`; and each row's `place` among them.
#' @noRd
label_map <- function(source, column, labels, with_rows = FALSE) {
  found <- encode_labels(source, column, labels, with_rows)
  codes <- match_labels(found$text, labels)
  unknown <- is.na(codes) & !is.na(found$text)
  if (any(unknown)) {
    refuse(
      "labels",
      c(
        "{.field {column}} holds {.val {values}} {where}, but the labels are
         {.val {levels}}.",
        i = "Spell them alike. To allow for a label that the first rows lack,
             make the truth a factor with every level."
      ),
      column = column,
      values = utils::head(found$text[unknown], 5),
      levels = labels$levels,
      where = where_bad(
        source$rows[[column]] %in% found$values[unknown],
        source
      )
    )
  }
  list(values = found$values, codes = codes, place = found$codes)
}

#' @return An integer vector: each row's index in `labels$levels`.
#' @noRd
label_codes <- function(source, column, labels) {
  found <- label_map(source, column, labels, with_rows = TRUE)
  cpp_recode(found$place, found$codes)
}

#' Settle which label is the event; it is never guessed
#'
#' @param labels A list from [find_labels()].
#' @param event The user's value, or `NULL`.
#' @param estimate The name of a column of probabilities, or `NULL`.
#' @param needed A flag: is it an error to find none?
#' @return `labels`, with `event`.
#' @noRd
settle_event <- function(labels, event, estimate = NULL, needed = TRUE) {
  event <- event_text(labels, event, estimate)
  if (is.null(event)) {
    if (needed) {
      refuse_event(labels, "Say which label is the event.")
    }
    return(labels)
  }
  if (length(labels$levels) == 1 && is.na(match_labels(event, labels))) {
    check_spelling(c(labels$levels, event), "event")
    labels$levels <- sort(c(labels$levels, event), method = "radix")
  }
  labels$event <- match_labels(event, labels)
  if (is.na(labels$event)) {
    refuse_event(labels, "The event {.val {event}} is not a label.", event)
  }
  labels
}

event_text <- function(labels, event, estimate) {
  named <- label_in_name(labels, estimate)
  if (is.null(event)) {
    return(named %||% if (labels$zero_one) "1")
  }
  if (!is.atomic(event) || length(event) != 1 || is.na(event)) {
    refuse_argument("event", "one label", event)
  }
  event <- if (is.numeric(event)) as_text(event) else as_code(event, labels)
  if (!same_label(event, named %||% event, labels)) {
    refuse(
      "event",
      c(
        "{.field {estimate}} is the probability of {.val {named}}, but
       {.arg event} is {.val {event}}.",
        i = "Give the column that holds the probability of the event."
      ),
      estimate = estimate,
      named = named,
      event = event
    )
  }
  event
}

#' @return A string: the code that has this SPSS or Stata label, or else itself.
#' @noRd
as_code <- function(label, labels) {
  text <- as_text(label)
  if (text %in% names(labels$aliases)) labels$aliases[[text]] else text
}

same_label <- function(a, b, labels) {
  a == b || isTRUE(match_labels(a, labels) == match_labels(b, labels))
}

# A label's probability is `.pred_<label>` in tidymodels, `prob.<label>` in mlr3
# and `<label>` in caret.
# A workflow's name may come first; see spread_workflows().
label_prefix <- "^((.+:)?[.]pred_|prob[.])"

label_in_name <- function(labels, estimate) {
  if (is.null(estimate)) {
    return(NULL)
  }
  named <- as_code(sub(label_prefix, "", estimate), labels)
  lone <- length(labels$levels) == 1 && startsWith(estimate, ".pred_")
  if (lone || !is.na(match_labels(named, labels))) named
}

refuse_event <- function(labels, problem, event = NULL) {
  refuse(
    "event",
    c(
      problem,
      i = "The labels are {.val {levels}}. Name the one that the scores
           are for, as in {.or {.code {example}}}.",
      i = "A glm predicts the second level and tidymodels the first, so it is
         never guessed."
    ),
    levels = labels$levels,
    event = event,
    example = paste("event =", quote_text(utils::head(labels$levels, 2)))
  )
}

#' The labels of a job that has two, with the event settled
#' @noRd
two_labels <- function(
  source,
  column,
  event,
  estimate = NULL,
  needed = TRUE,
  labels = find_labels(source, column)
) {
  if (length(labels$seen) > 2) {
    refuse(
      "labels",
      c(
        "{.field {column}} has {n} labels, and this needs two: {.val {shown}}.",
        i = if (is.null(source$columns$models)) {
          "Recode it to the event and the rest, with {.code NA} for missing.
           For more labels, give the predicted class, as in
           {.field .pred_class}, or select every label's probability."
        } else {
          "Each of {.arg models} is one model, and one score is of one event.
           For more labels, give each model's predicted class."
        },
        i = "If the model predicts a number, give {.code amount({column})}."
      ),
      column = column,
      n = length(labels$seen),
      shown = utils::head(labels$seen, 8)
    )
  }
  if (length(labels$levels) > 2) {
    labels$levels <- intersect(labels$levels, labels$seen)
  }
  labels <- settle_event(labels, event, estimate, needed)
  if (length(labels$levels) == 1) {
    labels$levels <- c(labels$levels, paste("not", labels$levels))
    labels$unseen <- 2L
  }
  labels
}

#' Name the second label, where the first rows showed only the event
#' @noRd
name_unseen_label <- function(labels, source, column) {
  if (is.na(labels$unseen)) {
    return(labels)
  }
  known <- labels$levels[-labels$unseen]
  new <- setdiff(find_labels(source, column)$seen, known)
  if (length(new) == 1) {
    check_spelling(c(known, new), column)
    labels$levels[[labels$unseen]] <- new
    labels$unseen <- NA_integer_
  }
  labels
}

event_label <- function(labels) {
  labels$levels[labels$event]
}

#' @return The event as a user would give it: by any SPSS or Stata label.
#' @noRd
event_argument <- function(labels) {
  event <- event_label(labels)
  c(names(labels$aliases)[labels$aliases %in% event], event)[[1]]
}

#' @return A string: the event, with its SPSS or Stata label if it has one.
#' @noRd
event_words <- function(labels) {
  event <- event_label(labels)
  alias <- names(labels$aliases)[labels$aliases == event]
  if (length(alias) == 1) paste0(event, " (", alias, ")") else event
}
