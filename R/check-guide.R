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
             predictions, or an earlier holdout.",
        i = "If the tables only number their rows alike, drop that column from
             the guide."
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
  common <- setdiff(intersect(plain(guide), plain(held)), c("", NA))
  truth <- intersect(c(columns$truth, recipe$truth$inputs), common)
  model <- c(
    unlist(columns[c("estimate", "confidence")]),
    unlist(lapply(recipe$estimates, function(x) c(x$column, x$chances$columns)))
  )
  model <- intersect(model, common)
  # Each distinct row of some columns gets a number, in both tables at once.
  kinds <- function(names, at = seq_len(nrow(held))) {
    bare <- function(x) {
      if (type_of(x) == "text") as_zero_one(as.character(x)) else as.double(x)
    }
    both <- lapply(rlang::set_names(names), function(name) {
      c(bare(guide[[name]]), bare(held[[name]][at]))
    })
    both <- vctrs::new_data_frame(both, n = nrow(guide) + length(at))
    replace(
      vctrs::vec_group_id(both),
      !vctrs::vec_detect_complete(both[intersect(names, c(truth, model))]),
      NA
    )
  }
  truth <- c(truth, intersect(columns$counts, common))
  in_guide <- seq_len(nrow(guide) + nrow(held)) <= nrow(guide)
  whole <- kinds(c(truth, model))
  own <- whole[in_guide & !is.na(whole)]
  tested <- !in_guide & !is.na(whole)
  at <- some_rows(nrow(held), most_sought_rows)
  keys <- lapply(list(model, setdiff(common, c(truth, model))), kinds, at)
  is_same_sample(own, whole[tested]) ||
    holds_run(own, whole[tested], kinds(truth)[tested]) ||
    any(vapply(keys, are_paired, NA, kinds(truth, at), in_guide))
}

#' Does a guide repeat a run of the held-out rows, in their order?
#'
#' A run counts if its truth changes 40 times, and in no pattern that the
#' held-out rows repeat, as matched pairs do. Chance all but never copies that.
#' @param guide,held Integer vectors: the kind of each row.
#' @param truth An integer vector: that of each held-out row's truth.
#' @noRd
holds_run <- function(guide, held, truth) {
  changes <- which(diff(truth) != 0)
  times_in <- function(rows, run) {
    at <- which(rows == run[[1]])
    for (i in seq_along(run)[-1]) {
      at <- at[which(rows[at + i - 1] == run[[i]])]
    }
    length(at)
  }
  firsts <- some_rows(max(length(changes) - 40, 0), 10)
  any(vapply(
    firsts,
    function(first) {
      at <- changes[[first]]:changes[[first + 40]]
      times_in(guide, held[at]) > 0 && times_in(truth, truth[at]) == 1
    },
    NA
  ))
}

#' @param a,b Integer vectors: the kind of each row of two tables.
#' @return A flag: have they the same rows, in a way that chance would not give?
#' @noRd
is_same_sample <- function(a, b) {
  if (length(a) != length(b) || any(sort(a) != sort(b))) {
    return(FALSE)
  }
  kinds <- vctrs::vec_group_id(a)
  shares <- tabulate(kinds) / length(a)
  # About the chance of another sample's having these rows, or in this order.
  log_chance <- if (all(a == b)) {
    sum(log(shares[kinds]))
  } else {
    stats::dmultinom(tabulate(kinds), prob = shares, log = TRUE)
  }
  log_chance <= log(level_of_a_sign(4))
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
  pairs <- pairs[, colSums(matrix(is.na(truth[pairs]), 2)) == 0, drop = FALSE]
  across <- pairs[, in_guide[pairs[1, ]] != in_guide[pairs[2, ]], drop = FALSE]
  apart <- ncol(pairs) - ncol(across) + 0
  truths <- matrix(truth[across], 2)
  telling <- colSums(truths != which.max(tabulate(truth))) > 0
  cpp_binomial_p_values(apart, ncol(pairs) + 0, 0.5) <= level_of_a_sign(4) &&
    sum(telling) >= 3 &&
    mean(truths[1, telling] == truths[2, telling]) >= 0.98
}
