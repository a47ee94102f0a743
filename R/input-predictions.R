#' Work out what a model's predictions are
#'
#' @param rows A list from [new_rows()].
#' @param columns A list from [pick_holdout()].
#' @param event The user's event, or `NULL`.
#' @param threshold A number from 0 to 1.
#' @param needs_event A flag: does the metric have a direction?
#' @return A list: `labels`, and `threshold`, which is `NA` where the
#'   predictions are classes.
#' @noRd
read_model <- function(rows, columns, event, threshold, needs_event = FALSE) {
  labels <- find_labels(rows, columns$truth)
  if (is_probability(rows, columns$estimate, labels, event)) {
    labels <- two_labels(
      rows,
      columns$truth,
      event,
      columns$estimate,
      labels = labels
    )
    return(list(labels = labels, threshold = threshold))
  }
  if (threshold != 0.5) {
    caution(
      "threshold",
      "{.arg threshold} is not used: {.field {column}} holds classes.",
      column = columns$estimate
    )
  }
  labels <- add_predicted_labels(labels, rows, columns$estimate)
  if (length(labels$levels) == 1) {
    labels <- two_labels(rows, columns$truth, event, NULL, needs_event, labels)
  } else {
    labels <- with_event(labels, event, needed = needs_event)
  }
  list(labels = labels, threshold = NA_real_)
}

is_probability <- function(rows, column, labels, event) {
  x <- rows$frame[[column]]
  if (!is.numeric(x)) {
    return(FALSE)
  }
  if (x[[1]] != floor(x[[1]]) || any(x != floor(x))) {
    return(TRUE)
  }
  known <- !is.na(match_labels(as_text(unique(x)), labels))
  if (!labels$zero_one) {
    return(!all(known) && !(any(known) && length(labels$levels) > 2))
  }
  !all(known) || zero_one_is_probability(x, column, labels, event)
}

# With event 1, zeros and ones mean the same as classes or as probabilities.
zero_one_is_probability <- function(x, column, labels, event) {
  if (!is.null(label_in_name(labels, column))) {
    return(TRUE)
  }
  event_is_zero <- identical(
    unname(zero_one[event_text(labels, event, NULL)]),
    "0"
  )
  if (is.double(x) && event_is_zero) {
    refuse(
      "event",
      c(
        "{.field {column}} holds only 0 and 1, and the event is 0, so it could
         be the predicted class or the probability of 0.",
        i = "Make it a factor if it is the class, or name it {.field .pred_0}."
      ),
      column = column
    )
  }
  is.double(x)
}

add_predicted_labels <- function(labels, rows, column) {
  x <- rows$frame[[column]]
  text <- encode_text(x, column)$text
  new <- unique(text[is.na(match_labels(text, labels))])
  if (any(grepl("[.,%]", new)) && !is.null(number_text_cause(text))) {
    refuse_not_numbers(x, column)
  }
  check_spelling(c(labels$levels[labels$levels %in% labels$seen], text), column)
  shared <- !is.na(match_labels(c(text, levels(x)), labels))
  if (!any(shared)) {
    refuse(
      "labels",
      c(
        "The predicted labels in {.field {column}} match no true label.",
        x = "Predicted: {.val {predicted}}. True: {.val {levels}}.",
        i = "Recode one to match the other, or make both factors with the same
           levels."
      ),
      column = column,
      predicted = utils::head(new, 8),
      levels = labels$levels
    )
  }
  labels$levels <- c(labels$levels, sort(new, method = "radix"))
  labels
}

#' @param model A list from [read_model()].
#' @return An integer vector: each row's predicted label, `NA` where missing.
#' @noRd
predicted_codes <- function(rows, column, model) {
  if (is.na(model$threshold)) {
    return(label_codes(rows, column, model$labels))
  }
  scores <- read_numbers(rows, column)
  result <- cpp_label_scores(scores, model$threshold, model$labels$event)
  if (!result$in_range) {
    refuse_not_probability(scores, column, rows)
  }
  result$labels
}
