# A guide that holds the tested rows would let a search see their labels.

# So many of the held-out rows are looked for in a guide.
most_sought_rows <- 1e4

#' Refuse a guide that plainly shares rows or clusters with the held-out ones
#'
#' @param guide A plain data frame.
#' @param data The user's held-out table.
#' @param holdout Its list from [open_holdout()].
#' @noRd
check_other_rows <- function(guide, data, holdout) {
  held <- holdout$original
  if (!is.null(holdout$db)) {
    first <- utils::head(data, most_sought_rows)
    held <- columns_of(asking_database(
      dplyr::collect(first),
      holdout$db$dialect
    ))
  }
  if (shares_rows(guide, held, holdout)) {
    refuse(
      "reused_rows",
      c(
        "{.arg guide} holds rows that are in {.arg data} too, so the search
         would see the labels that test it.",
        i = "Give other rows: the training rows with their out-of-fold
             predictions, or an earlier holdout."
      )
    )
  }
  id <- intersect(holdout$columns$cluster, names(guide))
  ids <- function(frame) as_text(vctrs::vec_unique(get_column(frame, id)))
  if (length(id) == 1 && any(stats::na.omit(ids(guide)) %in% ids(held))) {
    refuse(
      "reused_rows",
      c(
        "{.arg guide} and {.arg data} have values of {.field {id}} in common,
         so their rows are not independent.",
        i = "Leave those clusters out of the guide. If they are other clusters
             with the same numbers, drop that column from it."
      ),
      id = id
    )
  }
}

#' @param guide,held Plain data frames.
#' @return A flag.
#' @noRd
shares_rows <- function(guide, held, holdout) {
  columns <- holdout$columns
  recipe <- holdout$recipe
  plain <- function(frame) {
    names(frame)[lengths(lapply(frame, function(x) plain_columns(list(x)))) > 0]
  }
  common <- intersect(plain(guide), plain(held))
  truth <- intersect(c(columns$truth, recipe$truth$inputs), common)
  model <- c(
    unlist(columns[c("estimate", "confidence")]),
    unlist(lapply(recipe$estimates, function(x) c(x$column, x$chances$columns)))
  )
  model <- intersect(model, common)
  at <- some_rows(nrow(held), most_sought_rows)
  in_guide <- rep(c(TRUE, FALSE), c(nrow(guide), length(at)))
  # Each distinct row of some columns gets a number, in both tables at once.
  kinds <- function(names) {
    bare <- function(x) if (is.factor(x)) as.character(x) else unclass(x)
    both <- lapply(rlang::set_names(names), function(name) {
      c(bare(guide[[name]]), bare(held[[name]][at]))
    })
    vctrs::vec_group_id(vctrs::new_data_frame(both, n = length(in_guide)))
  }
  whole <- kinds(c(truth, model, intersect(columns$counts, common)))
  if (is_same_sample(whole[in_guide], whole[!in_guide])) {
    return(TRUE)
  }
  # A table of counts lists each kind of row once, whatever its sample.
  keys <- list(model, setdiff(common, c(truth, model)))
  is.null(columns$counts) &&
    any(vapply(lapply(keys, kinds), are_paired, NA, kinds(truth), in_guide))
}

#' @param a,b Integer vectors: the kind of each row of two tables.
#' @return A flag: have they the same rows, in a way that chance would not give?
#' @noRd
is_same_sample <- function(a, b) {
  if (length(a) != length(b) || any(sort(a) != sort(b))) {
    return(FALSE)
  }
  shares <- tabulate(a) / length(a)
  # About the chance of another sample's having these rows, or in this order.
  log_chance <- if (all(a == b)) {
    sum(log(shares[a]))
  } else {
    stats::dmultinom(tabulate(a), prob = shares, log = TRUE)
  }
  log_chance <= log(level_of_a_sign(3))
}

#' Do the rows of two tables pair off, with the same truths?
#'
#' In independent samples, a kind of row that occurs just twice is in both with
#' a chance of at most a half. Row numbers and a fixed grid pair off too, but
#' their truths differ.
#' @param kind,truth Integer vectors over the rows of both tables.
#' @param in_guide A logical vector over them.
#' @noRd
are_paired <- function(kind, truth, in_guide) {
  twice <- which(tabulate(kind)[kind] == 2)
  pairs <- matrix(twice[order(kind[twice])], 2)
  across <- pairs[, in_guide[pairs[1, ]] != in_guide[pairs[2, ]], drop = FALSE]
  apart <- ncol(pairs) - ncol(across) + 0
  truths <- matrix(truth[across], 2)
  telling <- colSums(truths != which.max(tabulate(truth))) > 0
  cpp_binomial_p_values(apart, ncol(pairs) + 0, 0.5) <= level_of_a_sign(3) &&
    sum(telling) >= 3 &&
    mean(truths[1, telling] == truths[2, telling]) >= 0.98
}
