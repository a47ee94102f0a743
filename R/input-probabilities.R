# A model with many labels gives one column of probabilities for each.

#' @param quo A quosure of a tidyselect expression.
#' @return The names of the chosen columns, if they are several or a matrix;
#'   else `NULL`.
#' @noRd
pick_probabilities <- function(quo, frame) {
  names <- pick_columns(quo, frame, "estimate")
  if (length(names) == 1 && NCOL(frame[[names]]) == 1) {
    return(NULL)
  }
  # starts_with(".pred_") finds tidymodels' predicted class too.
  setdiff(names, c(".pred_class", ".pred_class_model"))
}

#' @param columns A character vector from [pick_probabilities()].
#' @param labels The labels that are wanted, in order; by default all.
#' @return A list of double vectors, named by the labels.
#' @noRd
read_probability_columns <- function(frame, columns, labels = NULL) {
  parts <- unlist(
    lapply(columns, function(name) {
      if (!name %in% names(frame)) {
        refuse_absent_column(name, frame)
      }
      x <- frame[[name]]
      if (NCOL(x) == 1) {
        return(rlang::set_names(list(x), name))
      }
      if (is.null(colnames(x))) {
        refuse(
          "column",
          "The columns of {.field {name}} need the labels as their names.",
          name = name
        )
      }
      lapply(rlang::set_names(colnames(x)), function(label) {
        x[, label, drop = TRUE]
      })
    }),
    recursive = FALSE
  )
  found <- as_text(sub(label_prefix, "", names(parts)))
  check_probability_names(found, labels)
  source <- new_source(vctrs::new_data_frame(parts, n = nrow(frame)))
  check_not_logits(parts)
  values <- lapply(names(parts), read_probabilities, source = source)
  check_totals(Reduce(`+`, values), length(values), source)
  rlang::set_names(values, found)[labels %||% found]
}

check_probability_names <- function(found, labels) {
  if (anyDuplicated(found) || length(found) < 2) {
    refuse(
      "column",
      "{.arg estimate} must select one column of probabilities for each label,
       not {.val {found}}.",
      found = found
    )
  }
  if (!is.null(labels) && !setequal(found, labels)) {
    refuse(
      "column",
      "The probabilities are of {.val {found}}, and were of {.val {labels}} in
       fitting.",
      found = found,
      labels = labels
    )
  }
}

check_not_logits <- function(parts) {
  negative <- function(x) {
    is.numeric(x) && any(x < -rounding_slack, na.rm = TRUE)
  }
  if (any(vapply(parts, negative, NA))) {
    refuse(
      "scores",
      c(
        "{.arg estimate} must hold probabilities, and some are negative.",
        i = "For a matrix of logits, take the softmax:
             {.code exp(x) / rowSums(exp(x))}."
      )
    )
  }
}

# Probabilities that were rounded to two decimals still pass.
check_totals <- function(total, labels, source) {
  off <- abs(total - 1) > min(0.25, 0.01 + 0.005 * labels)
  if (any(off, na.rm = TRUE)) {
    refuse(
      "scores",
      c(
        "The probabilities do not sum to 1 {where}.",
        i = "Check that every label's column is selected. If they are scores of
             one label against the rest, divide each row by its sum."
      ),
      where = where_bad(off %in% TRUE, source)
    )
  }
}

#' @param truth The column of true labels, as the user holds it.
#' @param labels The labels that have a probability.
#' @return An integer vector: each row's place in `labels`, `NA` where missing.
#' @noRd
truth_among <- function(truth, name, labels) {
  found <- encode_text(as_plain(truth, name), name, with_codes = TRUE)
  known <- list(levels = labels, zero_one = all(labels %in% names(zero_one)))
  codes <- value_labels(truth)
  meant <- as.character(names(codes))[match(found$text, as_text(codes))]
  at <- match(meant, labels)
  if (anyNA(at[!is.na(meant)])) {
    at[] <- NA
  }
  at[is.na(at)] <- match_labels(found$text, known)[is.na(at)]
  # caret and data.frame() make names of the labels.
  open <- is.na(at) & !is.na(found$text)
  spelt <- ifelse(is.na(meant), found$text, meant)
  at[open] <- match(make.names(spelt), labels)[open]
  merged <- !is.na(spelt) & vctrs::vec_duplicate_detect(make.names(spelt))
  if (any(merged & open)) {
    refuse(
      "labels",
      c(
        "{.fn make.names} gives {.val {merged}} one name, so their columns
         cannot be told apart.",
        i = "Name each column by its label, with {.code check.names = FALSE}."
      ),
      merged = spelt[merged]
    )
  }
  absent <- is.na(at) & !is.na(found$text)
  if (any(absent)) {
    refuse(
      "labels",
      c(
        "{.field {name}} holds {.val {absent}}, for which there is no column of
         probabilities.",
        i = "The columns are for {.val {labels}}. Name each {.code <label>}
             or {.code .pred_<label>}. For a label that the model does not
             know, add a column of zeros."
      ),
      name = name,
      absent = utils::head(found$text[absent], 5),
      labels = utils::head(labels, 10)
    )
  }
  at[found$codes]
}

#' Open a table whose `estimate` is one score, or a probability for each label
#'
#' The latter is reduced to one score and one event.
#' @inheritParams open_holdout
#' @param by_label A flag: is each predicted label a region of its own?
#' @return A list of the `holdout`, and any `reduction`.
#' @noRd
open_scores <- function(given, method, by_label) {
  table <- open_table(given$data, c("lazy", "survey"), "data")
  columns <- pick_probabilities(given$roles$estimate, table$frame)
  if (is.null(columns)) {
    return(list(
      holdout = open_holdout(given, method, "censored", table = table)
    ))
  }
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
