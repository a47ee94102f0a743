#' The outcome of a model that predicts labels
#'
#' Its roles are those of these that its columns allow:
#'
#' * `event`: is the true label the event? `flag`: is the predicted one?
#' * `wrong`: do the two differ?
#' * `score`: the estimate, as a number.
#' * `confidence`: how sure the model is of its label.
#' * `known` and `followed`, where rows are censored; see [censoring_in()].
#' * `lasted`, for an event by a horizon: how long the row was seen without it.
#' * `truth` and `predicted`: with more than two labels, their codes.
#' * With a probability for each label: `chance_1_` and so on; the true
#'   `label`'s code, and its `true_chance`; and the sum of their `squares`.
#' @inheritParams new_outcome
#' @param values A named list of further roles.
#' @param sure_of "flag" or "clear", if the model cannot make the mistake that
#'   counts on that side.
#' @noRd
label_outcome <- function(
  source,
  columns,
  labels,
  threshold = NULL,
  probability = TRUE,
  values = NULL,
  sure_of = NULL,
  cautions = NULL
) {
  check_event_is_cause(source$recipe$truth, columns, labels)
  if (probability) {
    check_not_hazard(source$recipe$truth, columns$estimate)
  }
  truth <- label_roles(source, columns$truth, labels)
  answer <- answer_roles(
    source,
    columns$estimate,
    labels,
    threshold,
    probability
  )
  many <- !is.null(truth$code) && !is.null(answer$code)
  roles <- c(
    event = truth$event,
    flag = answer$event,
    score = answer$score,
    truth = truth$code,
    predicted = answer$code,
    chance_roles(chances_of(source, columns$estimate), truth, labels),
    wrong = if (many) call("!=", truth$code, answer$code),
    stated = if (!is.null(columns$confidence)) {
      score_role(source, columns$confidence, TRUE)
    },
    censoring_roles(source$columns),
    lasted = lasting_role(source),
    values
  )
  derived <- c(
    wrong = if (!many && all(c("event", "flag") %in% names(roles))) {
      # A judge's probability, among the `values`, may stand in for the event.
      if (is.null(truth)) quote(abs(event - flag)) else quote(event != flag)
    },
    confidence = confidence_role(columns, sure_of)
  )
  new_outcome(
    columns,
    labels,
    as.list(roles),
    derived,
    threshold,
    probability,
    cautions,
    source$recipe
  )
}

#' @return A flag: was an event by a horizon read with the other label for its
#'   event? Its censored rows would then be read against the wrong ending.
#' @noRd
flips_cause <- function(truth, labels) {
  inherits(truth, "vouch_event_by") && event_label(labels) %in% "FALSE"
}

check_event_is_cause <- function(truth, columns, labels) {
  if (flips_cause(truth, labels)) {
    refuse(
      "event",
      c(
        "{.fn event_by} says that the event is {event}, and neither
         {.arg event} nor the name of {.field {estimate}} can change that.",
        i = "Give the risk of that event, which is one less the chance of
             survival, and leave {.arg event} out."
      ),
      event = truth$event,
      estimate = columns$estimate %||% "a column"
    )
  }
}

#' @param truth A list from [label_roles()], or `NULL`.
#' @return The roles of a probability for each label, if there is one.
#' @noRd
chance_roles <- function(chances, truth, labels) {
  if (is.null(chances) || is.null(truth)) {
    return(NULL)
  }
  own <- match(seq_along(labels$levels), match_labels(chances$labels, labels))
  columns <- rlang::syms(chance_columns(chances))
  each <- lapply(own, function(at) {
    if (is.na(at)) call("*", 0, columns[[1]]) else columns[[at]]
  })
  event <- if (is.na(labels$event)) 2L else labels$event
  code <- truth$code %||%
    bquote(ifelse(.(truth$event), .(event), .(3L - event)))
  c(
    rlang::set_names(each, chance_names(length(each))),
    score = if (!is.na(labels$event)) each[[event]],
    label = code,
    true_chance = as.call(c(quote(pick_of), code, each)),
    squares = as.call(c(quote(squares_of), each))
  )
}

#' @param chances A list from [find_probabilities()].
#' @return The names of the columns that are worked out for its labels.
#' @noRd
chance_columns <- function(chances) {
  paste(sentences(chances$whose, "chance of"), chances$labels)
}

#' @return The names of the roles that hold so many labels' probabilities.
#' @noRd
chance_names <- function(labels) {
  sprintf("chance_%d_", seq_len(labels))
}

#' @param label A string: one of an outcome's labels.
#' @return The roles that set it against the rest, in terms of the outcome's
#'   own.
#' @noRd
one_against_the_rest <- function(outcome, label) {
  labels <- outcome$labels
  k <- match(label, labels$levels)
  roles <- if (length(labels$levels) > 2) {
    list(event = bquote(truth == .(k)), flag = bquote(predicted == .(k)))
  } else if (k == (labels$event %|% 2L)) {
    list(event = quote(event), flag = quote(flag))
  } else {
    list(
      event = quote(1 - event),
      flag = quote(1 - flag),
      score = quote(1 - score)
    )
  }
  if (!is.null(chances_of(outcome))) {
    roles$score <- as.symbol(chance_names(k)[[k]])
  }
  c(roles, wrong = bquote(abs(.(roles$event) - .(roles$flag))))
}

# A row with a competing event can never have the event, so it outlasts them
# all.
lasting_role <- function(source) {
  ending <- source$columns$ending
  if (!is.null(ending)) {
    cut_short <- call(
      "%in%",
      as.symbol(ending),
      unname(endings[c("event", "censored")])
    )
    call(
      "ifelse",
      cut_short,
      quote(.vouch_time),
      2 * source$recipe$truth$horizon
    )
  }
}

censoring_roles <- function(columns) {
  if (!is_censored(columns)) {
    return(NULL)
  }
  list(
    followed = as.symbol(columns$followed),
    known = call("!=", as.symbol(columns$ending), endings[["censored"]])
  )
}

# How a row's follow-up may end, by a horizon. Those with no chance of being
# followed so far are `excluded`.
endings <- c(excluded = 0, event = 1, competing = 2, censored = 3, followed = 4)

#' @param column A string, or `NULL`.
#' @return A list of expressions: is its label the `event`? With more than two
#'   labels, also its `code`.
#' @noRd
label_roles <- function(source, column, labels) {
  if (is.null(column)) {
    return(NULL)
  }
  found <- label_map(source, column, labels)
  values <- if (is.factor(found$values)) {
    as.character(found$values)
  } else {
    unname(found$values)
  }
  # With two labels and no event, counting either one gives the other.
  event <- if (is.na(labels$event)) 2L else labels$event
  x <- as.symbol(column)
  known <- !is.na(found$codes)
  list(
    event = call("is_one_of", x, values[found$codes %in% event]),
    code = if (length(labels$levels) > 2) {
      call("code_of", x, values[known], found$codes[known])
    }
  )
}

answer_roles <- function(source, column, labels, threshold, probability) {
  if (is.null(column) || isTRUE(is.na(threshold))) {
    return(label_roles(source, column, labels))
  }
  flags <- !is.null(threshold)
  score <- score_role(source, column, flags && probability, any_scale = TRUE)
  list(score = score, event = if (flags) call(">", score, threshold))
}

#' @param probability A flag: must the scores lie from 0 to 1?
#' @inheritParams refuse_not_probability
#' @return An expression: the column, with near misses of 0 and 1 put right.
#' @noRd
score_role <- function(source, column, probability, any_scale = FALSE) {
  x <- as.symbol(column)
  source <- specimens_of(source)
  if (are_probabilities(read_numbers(source, column))) {
    return(x)
  }
  scores <- read_scores(source, column)
  if (are_probabilities(scores)) {
    return(bquote(pmin(pmax(.(x), 0), 1)))
  }
  if (probability) {
    refuse_not_probability(scores, column, source, any_scale)
  }
  x
}

#' @return An expression in the roles `score`, `flag` and `stated`.
#' @noRd
confidence_role <- function(columns, sure_of) {
  own <- if (is.null(columns$confidence)) {
    quote(abs(score - (1 - flag)))
  } else {
    quote(stated)
  }
  switch(
    sure_of %||% "neither",
    flag = bquote(pmax(.(own), flag)),
    clear = bquote(pmax(.(own), 1 - flag)),
    own
  )
}

#' The outcome of labels that R has worked out for each row
#'
#' @param truth,predicted Integer vectors of codes.
#' @param ... Further roles, as vectors.
#' @noRd
coded_outcome <- function(columns, labels, truth, predicted = truth, ...) {
  event <- if (is.na(labels$event)) 2L else labels$event
  new_outcome(
    columns,
    labels,
    list(
      truth = truth,
      event = truth == event,
      flag = predicted == event,
      wrong = truth != predicted,
      ...
    )
  )
}

#' Read further rows with a fit's labels and threshold
#'
#' @param ... Passed to [label_outcome()].
#' @noRd
outcome_as_fitted <- function(fit, source, ...) {
  truth <- fit$columns$truth
  label_outcome(
    source,
    fit$columns,
    if (is.null(truth)) {
      fit$labels
    } else {
      name_unseen_label(fit$labels, source, truth)
    },
    fit[["threshold"]],
    fit[["probability"]] %||% TRUE,
    sure_of = fit[["sure_of"]],
    ...
  )
}

#' @param outcome A list from [saved_outcome()].
#' @return An integer vector: each row's predicted label, `NA` where missing.
#' @noRd
predicted_codes <- function(source, outcome) {
  column <- outcome$columns$estimate
  if (is.na(outcome$threshold)) {
    return(label_codes(source, column, outcome$labels))
  }
  scores <- read_numbers(source, column)
  highest <- if (outcome$probability) 1 else Inf
  found <- cpp_label_scores(
    scores,
    outcome$threshold,
    highest,
    outcome$labels$event,
    thread_count()
  )
  if (outcome$probability && !found$in_range) {
    refuse_not_probability(scores, column, source, any_scale = TRUE)
  }
  found$labels
}
