class_labels <- function(source, model, hypotheses, event) {
  if (hypotheses$name != "finite") {
    return(two_labels(
      source,
      model$truth,
      event,
      needed = hypotheses$needs_event
    ))
  }
  labels <- find_labels(source, model$truth)
  for (name in names(model$features)) {
    if (
      is_probability(source, name, labels, NULL) &&
        !all(rows_of(source)[[name]] %in% 0:1)
    ) {
      refuse(
        "labels",
        c(
          "{.field {name}} must hold one model's predicted labels, not scores.",
          i = "Apply its threshold first, as in {.code I(score > 0.5)}."
        ),
        name = name
      )
    }
    labels <- add_predicted_labels(labels, source, name)
  }
  if (length(labels$levels) == 1) {
    return(two_labels(source, model$truth, event, NULL, FALSE, labels))
  }
  settle_event(labels, event, needed = FALSE)
}

#' @return An integer vector: the label that each of the core's codes stands
#'   for. The core calls its second code the event.
#' @noRd
core_codes <- function(labels, hypotheses) {
  codes <- seq_along(labels$levels)
  if (hypotheses$name != "finite" && labels$event %in% 1) rev(codes) else codes
}

#' @param source A list from [with_terms()].
#' @return A named list of double vectors.
#' @noRd
class_features <- function(task, source, terms = task$features) {
  if (task$hypotheses$name == "finite") {
    return(lapply(rlang::set_names(names(terms)), function(name) {
      as.double(label_codes(source, name, task$labels))
    }))
  }
  numeric_features(
    source,
    terms,
    "Use it in `regions`, or make a logical feature such as I(x == \"a\")."
  )
}

#' @return A list of the features `x` and the core's codes `y`. The rows are
#'   sorted where rounding could otherwise make their order matter.
#' @noRd
class_sample <- function(task, source) {
  x <- class_features(task, source)
  y <- match(label_codes(source, task$columns$truth, task$labels), task$codes)
  if (task$hypotheses$name != "halfspaces") {
    return(list(x = x, y = y))
  }
  if (task$method == "decisiveness") {
    check_full_rank(x)
  }
  sorted <- do.call(order, c(unname(x), list(y)))
  list(x = lapply(x, `[`, sorted), y = y[sorted])
}

check_full_rank <- function(x) {
  parts <- qr(scale(do.call(cbind, x), scale = FALSE))
  if (parts$rank < length(x)) {
    refuse(
      "features",
      c(
        "In the labelled rows, {.field {spare}} {?is/are} constant or a linear
       combination of the other features.",
        i = "The labels then say nothing of one slope. Leave out what is spare."
      ),
      spare = names(x)[parts$pivot[seq_along(x) > parts$rank]]
    )
  }
}

read_unlabelled <- function(unlabelled, task, na_rm) {
  if (is.null(unlabelled)) {
    return(NULL)
  }
  frame <- check_data(unlabelled, arg = "unlabelled")
  naming_table("unlabelled", {
    source <- read_frame(
      frame,
      NULL,
      na_rm,
      task$features,
      layer_columns(task$layers)
    )
    list(source = source, x = class_features(task, source))
  })
}

#' Catch unlabelled rows that are the labelled ones again
#'
#' Equal rows are natural where features are discrete, but then they seldom have
#' exactly one twin each.
#' @param labelled,unlabelled Lists of double vectors.
#' @noRd
check_apart <- function(labelled, unlabelled) {
  advice <- "The bound needs separate rows; leave the labelled ones out."
  sizes <- c(length(labelled[[1]]), length(unlabelled[[1]]))
  sorted <- function(x) vctrs::vec_sort(vctrs::new_data_frame(x))
  if (
    sizes[[1]] == sizes[[2]] && identical(sorted(labelled), sorted(unlabelled))
  ) {
    refuse(
      "unlabelled",
      c("{.arg unlabelled} holds the rows of {.arg data}.", i = advice)
    )
  }
  lacks_one_twin <- function(i) {
    cpp_count_twins(unlabelled, vapply(labelled, `[[`, 0, i)) != 1
  }
  probes <- round(seq(1, sizes[[1]], length.out = 10))
  if (sizes[[1]] >= 10 && is.na(Position(lacks_one_twin, probes))) {
    caution(
      "unlabelled",
      c(
        "{.arg unlabelled} seems to include the rows of {.arg data}.",
        i = advice
      )
    )
  }
}

#' @return An integer vector: the label that a fitted hypothesis gives each row.
#' @noRd
hypothesis_labels <- function(task, source) {
  # Where incomplete rows were dropped, nothing is proved of such rows.
  used <- if (task$n_dropped > 0) {
    seq_along(task$features)
  } else {
    features_in_use(task)
  }
  terms <- task$features[used]
  x <- class_features(task, with_terms(source, terms), terms)
  columns <- x[match(seq_along(task$features), used, nomatch = 1)]
  codes <- cpp_class_predict(task$hypotheses$name, task$hypothesis, columns)
  codes[which(any_missing(x))] <- NA
  task$codes[codes]
}
