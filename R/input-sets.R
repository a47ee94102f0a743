#' @param chances A list from [find_probabilities()].
#' @param score A string.
#' @return A list: the `source` and its `outcome`; and the same `rows` in
#'   memory. For each of those it has every label's `probabilities`, the code of
#'   its `truth`, and that label's `score`.
#' @noRd
read_set_rows <- function(
  holdout,
  chances,
  score,
  na_rm,
  may_be_empty = FALSE
) {
  each <- chance_values(chances, holdout)
  more <- c(
    each,
    list(truth_codes(holdout, holdout$columns$truth, chances$labels))
  )
  # sparklyr takes an apostrophe in a column's name for the start of a string.
  names(more) <- c(chance_columns(chances), "the code of the true label")
  # This is missing where any of them is.
  estimate <- list("the probabilities" = as.call(c(quote(squares_of), each)))
  source <- read_source(
    with_columns(holdout, estimate = estimate, more = more),
    na_rm,
    also = names(more),
    may_be_empty = may_be_empty
  )
  roles <- rlang::syms(names(more))
  names(roles) <- c(chance_names(length(each)), "truth")
  picked <- as.call(c(
    quote(pick_of),
    unname(roles["truth"]),
    unname(roles[seq_along(each)])
  ))
  labels <- replace(no_labels, "levels", list(chances$labels))
  outcome <- new_outcome(source$columns, labels, c(roles, true_chance = picked))
  source <- settled_source(source, outcome)
  rows <- rows_in_memory(source, outcome, holdout$layers, names(roles))
  probabilities <- unname(mget(names(roles)[seq_along(each)], rows$values))
  truth <- as.integer(rows$values$truth)
  list(
    source = source,
    outcome = outcome,
    rows = rows,
    probabilities = probabilities,
    truth = truth,
    score = cpp_label_scores_of(
      probabilities,
      truth,
      score == "cumulative"
    )$score
  )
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

#' @param members A list of integer vectors: the labels of each set.
#' @return An integer vector: the label of each set of one, and else `NA`.
#' @noRd
lone_labels <- function(members) {
  sizes <- lengths(members)
  replace(unlist(members)[cumsum(sizes)], sizes > 1, NA)
}
