#' @param quo A quosure: the user's `estimate`.
#' @param truth The name of the column of true labels.
#' @return A list: the `columns` of probabilities; the `labels`, in order; and
#'   where one column serves two labels, the `event` that it is for.
#' @noRd
find_probabilities <- function(quo, frame, truth, event = NULL) {
  columns <- pick_probabilities(quo, frame)
  if (is.null(columns)) {
    column <- pick_column(quo, frame, "estimate")
    known <- read_frame(frame, truth, na_rm = TRUE)
    labels <- two_labels(known, truth, event, column)
    return(list(columns = column, labels = labels$levels, event = labels$event))
  }
  found <- names(read_probability_columns(vctrs::vec_slice(frame, 0), columns))
  spelt <- as_text(levels(frame[[truth]]) %||% unique(get_column(frame, truth)))
  # The truth's own spelling comes back, though a column's name may have changed
  # it.
  named <- spelt[match(found, make.names(spelt))]
  labels <- ifelse(found %in% spelt | is.na(named), found, named)
  sorted <- order(
    match(labels, if (is.factor(frame[[truth]])) spelt),
    labels,
    method = "radix"
  )
  list(columns = columns, labels = labels[sorted], names = found[sorted])
}

#' @param chances A list from [find_probabilities()].
#' @return A list of double vectors, one for each label.
#' @noRd
label_probabilities <- function(frame, chances) {
  if (is.null(chances$event)) {
    return(unname(read_probability_columns(
      frame,
      chances$columns,
      chances$names
    )))
  }
  p <- read_probabilities(new_source(frame), chances$columns)
  list(p, 1 - p)[c(chances$event, 3 - chances$event)]
}

#' @param score A string.
#' @return A list: the `source`; and for each of its rows, every label's
#'   `probabilities`, the code of its `truth`, and that label's `score`.
#' @noRd
read_set_rows <- function(
  holdout,
  chances,
  score,
  na_rm,
  may_be_empty = FALSE
) {
  name <- holdout$columns$truth
  probabilities <- label_probabilities(holdout$frame, chances)
  truth <- truth_among(holdout$frame[[name]], name, chances$labels)
  # Where the truth is missing, that alone is named.
  wanted <- replace(truth, is.na(truth), 1L)
  scores <- cpp_label_scores_of(
    probabilities,
    wanted,
    score == "cumulative"
  )$score
  source <- read_source(
    with_columns(holdout, estimate = list("the probabilities" = scores)),
    na_rm,
    may_be_empty = may_be_empty
  )
  kept <- function(x) if (is.null(source$kept)) x else x[source$kept]
  list(
    source = source,
    probabilities = lapply(probabilities, kept),
    truth = kept(truth),
    score = kept(scores)
  )
}

#' @param read A list from [read_set_rows()].
#' @param ... Further roles.
#' @noRd
set_outcome <- function(read, chances, ...) {
  labels <- replace(no_labels, "levels", list(chances$labels))
  new_outcome(read$source$columns, labels, list(truth = read$truth, ...))
}

#' @param choices A fit, or a list of its `score` and `by_label`.
#' @param cutoff A double vector: that of each row of its table.
#' @return A list: each row's `code` among the distinct sets, and their
#'   `members`.
#' @noRd
sets_of <- function(probabilities, choices, layers, source, cutoff) {
  sizes <- layer_sizes(layers)
  codes <- Map(
    function(layer, offset) locate(layer, source)$codes + offset,
    layers,
    cumsum(sizes) - sizes
  )
  cpp_label_sets(
    probabilities,
    choices$score == "cumulative",
    codes,
    cutoff,
    sum(sizes),
    choices$by_label
  )
}
