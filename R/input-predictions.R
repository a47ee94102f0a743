#' Work out what a model's predictions are
#'
#' @param source A list from [new_source()].
#' @param use A list of the user's `event`, `threshold` and `probability`, and
#'   `needs_event`, a flag: does a metric have a direction?
#' @param columns A list with the names of the `truth` and of the `estimate`;
#'   either may be absent.
#' @param labels The labels of the truth, if they are known already.
#' @param ... Passed to [label_outcome()].
#' @return A list from [new_outcome()].
#' @noRd
read_outcome <- function(
  source,
  use,
  columns = source$columns,
  labels = NULL,
  ...
) {
  if (is_amount(source)) {
    return(amount_outcome(source, columns, list(...)$values))
  }
  probability <- use$probability %||% TRUE
  true <- labels %||%
    if (is.null(columns$truth)) {
      labels_without_truth(source, columns$estimate, use)
    } else {
      find_labels(source, columns$truth)
    }
  if (is.null(columns$estimate)) {
    return(label_outcome(
      source,
      columns,
      settle_event(true, use$event),
      NULL,
      probability,
      ...
    ))
  }
  if (
    !probability || is_probability(source, columns$estimate, true, use$event)
  ) {
    labels <- two_labels(
      source,
      columns$truth,
      use$event,
      columns$estimate,
      TRUE,
      true
    )
    return(label_outcome(
      source,
      columns,
      labels,
      use$threshold,
      probability,
      ...
    ))
  }
  labels <- class_model_labels(source, columns, true, use)
  given <- encode_labels(source, columns$estimate, labels)$text
  cautions <- if (
    !isTRUE(use$constant) && is.null(chances_of(source, columns$estimate))
  ) {
    c(
      check_predicted_labels(given, true, labels, columns),
      check_true_labels(given, labels, columns)
    )
  }
  label_outcome(
    source,
    columns,
    labels,
    NA_real_,
    probability,
    cautions = cautions,
    ...
  )
}

# Scores then flag `TRUE`, and classes are their own labels.
labels_without_truth <- function(source, column, use) {
  x <- seen_values(source, column)
  scored <- is.numeric(x) &&
    (is.null(use$event) ||
      isFALSE(use$probability) ||
      has_fractions(x))
  if (!scored) {
    return(find_labels(source, column))
  }
  list(
    levels = c("FALSE", "TRUE"),
    zero_one = TRUE,
    seen = character(),
    event = NA_integer_,
    unseen = NA_integer_
  )
}

class_model_labels <- function(source, columns, labels, use) {
  if (use$threshold != 0.5 && !isTRUE(use$priced)) {
    caution(
      "threshold",
      "{.arg threshold} is not used: {.field {column}} holds classes.",
      column = columns$estimate
    )
  }
  needed <- isTRUE(use$needs_event)
  labels <- add_predicted_labels(labels, source, columns$estimate)
  if (length(labels$levels) == 1) {
    two_labels(source, columns$truth, use$event, NULL, needed, labels)
  } else {
    settle_event(labels, use$event, needed = needed)
  }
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
  first <- utils::head(x, 1)
  any(first != floor(first), na.rm = TRUE) ||
    any(x != floor(x), na.rm = TRUE)
}

is_probability <- function(source, column, labels, event) {
  x <- seen_values(source, column)
  if (!is.numeric(x)) {
    return(FALSE)
  }
  if (has_fractions(x)) {
    return(TRUE)
  }
  known <- !is.na(match_labels(
    encode_labels(source, column, labels)$text,
    labels
  ))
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

add_predicted_labels <- function(labels, source, column) {
  x <- seen_values(source, column)
  text <- encode_labels(source, column, labels)$text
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
