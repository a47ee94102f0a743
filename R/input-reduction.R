# Many labels, reduced to one score and one event for calibration.

#' Open a table whose `estimate` is one score, or a probability for each label
#'
#' The latter is reduced to one score and one event.
#' @inheritParams open_holdout
#' @param by_label A flag: is each predicted label a region of its own?
#' @return A list of the `holdout`, and any `reduction`.
#' @noRd
open_scores <- function(given, method, by_label) {
  table <- open_table(given$data, "data")
  if (!has_chances(given$roles$estimate, table$frame)) {
    return(list(holdout = open_holdout(given, method, table = table)))
  }
  given$needs[["known"]] <- "A censored row cannot show whether its top label
    was right."

  holdout <- open_without_estimate(given, method)
  event <- given$use$event
  traits <- sampling_traits(holdout$sampling)
  if (is.null(event) && traits$by_outcome) {
    refuse_combination(
      traits$name,
      "the probability of the top label",
      "Name the `event`, and its own probability is calibrated."
    )
  }
  truth <- holdout$columns$truth
  chances <- find_probabilities(
    given$roles$estimate,
    holdout,
    truth,
    sorted = FALSE
  )
  labels <- chances$labels
  codes <- truth_codes(holdout, truth, labels)
  reduction <- list(
    columns = chances$columns,
    labels = labels,
    truth = truth,
    event = if (!is.null(event)) labels[[truth_among(event, "event", labels)]]
  )
  check_names_free(
    c(unlist(holdout$columns), layer_columns(holdout$layers)),
    c(".score", ".top", ".right")
  )
  added <- reduced_values(reduction, holdout)
  meant <- if (is.null(event)) {
    call("code_of", quote(.top), labels, seq_along(labels))
  } else {
    match(reduction$event, labels)
  }
  reduced <- with_columns(
    with_columns(holdout, estimate = added[1], more = added[-1]),
    truth = list(.right = call("==", codes, meant))
  )
  if (is.null(event) && by_label) {
    reduced$layers <- within_top_labels(holdout$layers, reduced$frame)
  }
  list(holdout = reduced, reduction = reduction)
}

#' @param reduction A list from [open_scores()].
#' @return A list for [with_table_columns()]: the `.score`, and with no event,
#'   the `.top` label.
#' @noRd
reduced_values <- function(reduction, table) {
  chances <- c(
    reduction[c("columns", "labels")],
    list(names = reduction$labels)
  )
  each <- chance_values(chances, table)
  if (!is.null(reduction$event)) {
    return(list(.score = each[[match(reduction$event, chances$labels)]]))
  }
  rlang::set_names(rev(top_values(chances, each)), c(".score", ".top"))
}

reduce_labels <- function(frame, reduction) {
  if (is.null(reduction)) {
    return(frame)
  }
  table <- list(frame = frame)
  with_table_columns(table, reduced_values(reduction, table))$frame
}

top_labels <- function(frame, reduction) {
  if (!is.null(reduction) && is.null(reduction$event)) frame[[".top"]]
}

# Each region is cut by the predicted label.
within_top_labels <- function(layers, frame) {
  top <- list(predicted = freeze_term(rlang::quo(.data$.top), frame))
  if (is_everywhere(layers)) {
    return(list(list(kind = "groups", terms = top, drop = TRUE)))
  }
  unlist(
    lapply(layers, function(layer) {
      if (layer$kind == "groups") {
        names(layer$terms)[names(layer$terms) == "predicted"] <- "by_predicted"
        layer$terms <- c(layer$terms, top)
        return(list(layer))
      }
      lapply(levels(frame[[".top"]]), function(label) {
        term <- layer$terms[[1]]
        term$expr <- bquote((.(term$expr)) & .top == .(label))
        term$types <- c(term$types, top$predicted$types)
        condition_layer(
          term,
          paste0(names(layer$terms), ", predicted = ", label)
        )
      })
    }),
    recursive = FALSE
  )
}

reduction_note <- function(reduction) {
  if (is.null(reduction)) {
    return(NULL)
  }
  if (is.null(reduction$event)) {
    return(
      say(
        "The score is the top probability, and the event is that the top label
         is right."
      )
    )
  }
  say(
    "The event is {reduction$truth} = {reduction$event}, against the rest."
  )
}
