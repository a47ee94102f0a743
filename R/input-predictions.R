#' Work out what a model's predictions are
#'
#' @param rows A list from [new_rows()].
#' @param columns A list with the names of the `truth`, which may be `NULL`, and
#'   of the `estimate`.
#' @param use A list of the user's `event`, `threshold` and `probability`, and
#'   `needs_event`, a flag: does a metric have a direction?
#' @return A model: a list of `columns`, `labels`, `probability`, and
#'   `threshold`, which is `NA` where the predictions are classes. A fit has the
#'   same fields, and may stand for it.
#' @noRd
read_model <- function(rows, columns, use, labels = NULL) {
  probability <- use$probability %||% TRUE
  labels <- labels %||%
    if (is.null(columns$truth)) {
      labels_without_truth(rows, columns$estimate, use)
    } else {
      find_labels(rows, columns$truth)
    }
  if (is.null(columns$estimate)) {
    labels <- settle_event(labels, use$event)
    return(list(columns = columns, labels = labels, probability = probability))
  }
  scored <- !probability ||
    is_probability(rows, columns$estimate, labels, use$event)
  labels <- if (scored) {
    two_labels(rows, columns$truth, use$event, columns$estimate, TRUE, labels)
  } else {
    class_model_labels(rows, columns, labels, use)
  }
  list(
    columns = columns,
    labels = labels,
    threshold = if (scored) use$threshold else NA_real_,
    probability = probability
  )
}

# Scores then flag `TRUE`, and classes are their own labels.
labels_without_truth <- function(rows, column, use) {
  x <- rows$frame[[column]]
  scored <- is.numeric(x) &&
    (is.null(use$event) ||
      isFALSE(use$probability) ||
      has_sides(rows, column) ||
      has_fractions(x))
  if (!scored) {
    return(find_labels(rows, column))
  }
  list(
    levels = c("FALSE", "TRUE"),
    zero_one = TRUE,
    seen = character(),
    event = NA_integer_,
    unseen = NA_integer_
  )
}

class_model_labels <- function(rows, columns, labels, use) {
  if (use$threshold != 0.5) {
    caution(
      "threshold",
      "{.arg threshold} is not used: {.field {column}} holds classes.",
      column = columns$estimate
    )
  }
  true <- labels
  needed <- isTRUE(use$needs_event)
  labels <- add_predicted_labels(labels, rows, columns$estimate)
  labels <- if (length(labels$levels) == 1) {
    two_labels(rows, columns$truth, use$event, NULL, needed, labels)
  } else {
    settle_event(labels, use$event, needed = needed)
  }
  given <- encode_text(rows$frame[[columns$estimate]], columns$estimate)$text
  labels$cautions <- c(
    labels$cautions,
    check_predicted_labels(given, true, labels, columns),
    check_true_labels(given, labels, columns)
  )
  labels
}

#' @param given The distinct predicted labels, as text.
#' @param true The labels of the truth alone.
#' @return A string from [caution()], or `NULL`.
#' @noRd
check_predicted_labels <- function(given, true, labels, columns) {
  unknown <- given[is.na(match_labels(given, true))]
  unknown <- setdiff(unknown, c(NA, event_label(labels)))
  if (length(unknown) == 0) {
    return(NULL)
  }
  problem <- "{.field {estimate}} predicts {.val {unknown}}, which
    {.field {truth}} never holds; its labels are {.val {levels}}."
  values <- list(
    estimate = columns$estimate,
    truth = columns$truth,
    unknown = utils::head(unknown, 5),
    levels = utils::head(true$levels, 8),
    event = event_label(labels)
  )
  if (!is.na(labels$event) && !labels$event %in% match_labels(given, labels)) {
    rlang::exec(
      refuse,
      "labels",
      c(
        problem,
        x = "It never predicts the event, {.val {event}}.",
        i = "Spell them alike, or make the truth a factor with every level."
      ),
      !!!values
    )
  }
  rlang::exec(
    caution,
    "unknown_label",
    c(problem, i = "Those rows count as wrong, and as not flagged."),
    !!!values
  )
}

check_true_labels <- function(given, labels, columns) {
  never <- labels$seen[
    !match_labels(labels$seen, labels) %in% match_labels(given, labels)
  ]
  binary <- length(given) <= 2 &&
    (!is.na(labels$event) || all(given %in% names(zero_one)))
  stray <- if (binary) never else never[is_placeholder(never)]
  stray <- setdiff(stray, event_label(labels))
  if (length(stray) > 0 && length(labels$seen) > 2) {
    caution(
      "unknown_label",
      c(
        "{.field {truth}} holds {.val {stray}}, which {.field {estimate}} never
         predicts.",
        i = "Those rows count as wrong, and as non-events. If the value means
             missing, make it {.code NA}."
      ),
      truth = columns$truth,
      estimate = columns$estimate,
      stray = utils::head(stray, 5)
    )
  }
}

# The first value settles most columns without a pass over the rest.
has_fractions <- function(x) {
  x[[1]] != floor(x[[1]]) || any(x != floor(x))
}

is_probability <- function(rows, column, labels, event) {
  x <- rows$frame[[column]]
  if (!is.numeric(x)) {
    return(FALSE)
  }
  if (has_sides(rows, column) || has_fractions(x)) {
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

has_sides <- function(rows, column) {
  identical(rows$sided, column) && !all(is.na(rows$side))
}

#' @param model A list from [read_model()].
#' @return An integer vector: each row's predicted label, `NA` where missing.
#' @noRd
predicted_codes <- function(rows, model) {
  column <- model$columns$estimate
  if (is.na(model$threshold)) {
    return(label_codes(rows, column, model$labels))
  }
  scores <- read_numbers(rows, column)
  event <- model$labels$event
  highest <- if (model$probability) 1 else Inf
  result <- cpp_label_scores(scores, model$threshold, highest, event)
  if (model$probability && !result$in_range) {
    refuse_not_probability(scores, column, rows, any_scale = TRUE)
  }
  if (has_sides(rows, column)) {
    sided <- !is.na(rows$side)
    result$labels[sided] <- c(3L - event, event)[rows$side[sided]]
  }
  result$labels
}

#' @param predicted An integer vector from [predicted_codes()].
#' @return A double vector: how sure the model is of each predicted label. A
#'   model that is `sure_of` a label cannot make the mistake that counts there.
#' @noRd
confidence_of <- function(rows, model, predicted) {
  confidence <- if (is.null(model$columns$confidence)) {
    score <- read_scores(rows, model$columns$estimate)
    abs(score - (predicted != model$labels$event))
  } else {
    read_probabilities(rows, model$columns$confidence)
  }
  if (!is.null(model$sure_of)) {
    sure <- (predicted == model$labels$event) == (model$sure_of == "flag")
    confidence[which(sure & !is.na(confidence))] <- 1
  }
  confidence
}
