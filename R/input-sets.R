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
