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
  columns <- pick_probabilities(given$roles$estimate, table$frame)
  if (is.null(columns)) {
    return(list(
      holdout = open_holdout(given, method, table = table)
    ))
  }
  given$needs[c("rows", "known")] <- "This is not offered."
  check_need(given$needs, if (is_lazy(given$data)) "rows")
  holdout <- open_without_estimate(given, method)
  event <- given$use$event
  truth <- holdout$columns$truth
  labels <- names(read_probability_columns(
    vctrs::vec_slice(holdout$frame, 0),
    columns
  ))
  codes <- truth_among(holdout$frame[[truth]], truth, labels)
  reduction <- list(
    columns = columns,
    labels = labels,
    truth = truth,
    event = if (!is.null(event)) labels[[truth_among(event, "event", labels)]]
  )
  check_names_free(
    c(unlist(holdout$columns), layer_columns(holdout$layers)),
    c(".score", ".top", ".right")
  )
  frame <- reduce_labels(holdout$frame, reduction)
  right <- labels[codes] == (reduction$event %||% frame[[".top"]])
  reduced <- new_holdout(
    holdout,
    utils::modifyList(
      holdout$columns,
      list(truth = ".right", estimate = ".score")
    ),
    if (is.null(event) && by_label) {
      within_top_labels(holdout$layers, frame)
    } else {
      holdout$layers
    },
    holdout$sampling,
    replace(frame, ".right", list(right))
  )
  list(holdout = reduced, reduction = reduction)
}

#' @param reduction A list from [open_scores()], or `NULL`.
#' @return `frame`, with the `.score` to calibrate and any `.top` label.
#' @noRd
reduce_labels <- function(frame, reduction) {
  if (is.null(reduction)) {
    return(frame)
  }
  values <- read_probability_columns(frame, reduction$columns, reduction$labels)
  if (!is.null(reduction$event)) {
    frame[[".score"]] <- values[[reduction$event]]
    return(frame)
  }
  found <- cpp_label_scores_of(unname(values), NULL, FALSE)
  frame[c(".score", ".top")] <- list(
    found$score,
    new_factor(found$top, reduction$labels)
  )
  frame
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
