# The columns that a scan or a search may cut its rows by.

#' @param quo A quosure: the user's `features`, or `NULL` for all that are
#'   usable.
#' @param holdout A list from [open_holdout()].
#' @return A list of their `names`, and a `note` on those that were left out.
#' @noRd
choose_features <- function(quo, holdout) {
  frame <- holdout$original
  truths <- c(holdout$columns$truth, holdout$recipe$truth$inputs)
  if (!rlang::quo_is_null(quo)) {
    return(list(names = names(pick_features(quo, frame, truths))))
  }
  estimates <- lapply(holdout$recipe$estimates, function(reading) {
    c(reading$column, reading$chances$columns)
  })
  others <- setdiff(
    names(frame),
    c(truths, unlist(c(holdout$columns, estimates)))
  )
  known <- c(
    list(get_column(holdout$frame, holdout$columns$truth)),
    plain_columns(frame[holdout$recipe$truth$inputs])
  )
  reasons <- vapply(others, function(name) why_unusable(frame, name, known), "")
  left <- split(others, factor(reasons, unique(reasons[!is.na(reasons)])))
  note <- if (length(left) > 0) {
    say(
      "Not used as features: {paste(each, collapse = '; ')}.",
      each = sprintf(
        "%s (%s)",
        vapply(left, function(names) gsub(";", ",", name_some(names, 6)), ""),
        names(left)
      )
    )
  }
  if (!anyNA(reasons)) {
    refuse(
      "column",
      c("No other column can be a feature.", i = if (!is.null(note)) "{note}"),
      note = note
    )
  }
  list(names = others[is.na(reasons)], note = note)
}

#' @param truths A list of the truth, and the columns that it comes from.
#' @return A string that says why a column is no feature, or `NA`.
#' @noRd
why_unusable <- function(frame, name, truths) {
  x <- frame[[name]]
  if (
    !inherits(x, "POSIXlt") &&
      (length(plain_columns(split_column(x))) != 1 || is.list(x))
  ) {
    return("not one value a row")
  }
  if (inherits(x, measured_classes)) {
    return("a number with a unit")
  }
  x <- get_column(frame, name)
  # A few rows settle most columns.
  at <- some_rows(length(x), 2000)
  reasons <- c(
    "a prediction" = grepl("^[.]pred($|_)|^prob[.]", name) ||
      (name == "response" && "row_ids" %in% names(frame)),
    "a weight" = name == ".weight",
    "a draw's own column" = name == ".drawn_cluster",
    constant = vctrs::vec_unique_count(x[at]) < 2 &&
      vctrs::vec_unique_count(x) < 2,
    "a residual" = grepl("^[.](std[.])?resid$", name),
    "like the truth" = any(vapply(
      truths,
      function(truth) mirrors(x[at], truth[at]) && mirrors(x, truth),
      NA
    )),
    "ids or free text" = names_rows(x[at], name, length(x))
  )
  names(which(reasons))[1]
}

#' @return A flag: does each of two columns give the other?
#' @noRd
mirrors <- function(x, truth) {
  known <- !is.na(x) & !is.na(truth)
  pairs <- vctrs::data_frame(x = x[known], truth = truth[known])
  sizes <- vapply(c(pairs, list(pairs)), vctrs::vec_unique_count, 0L)
  # Among many distinct values that is no surprise, unless they rise together.
  ordered <- function() {
    all(vapply(pairs, is.numeric, NA)) &&
      abs(stats::cor(pairs$x, pairs$truth, method = "spearman")) > 0.9999
  }
  if (sizes[[2]] > nrow(pairs) / 10 && sizes[[1]] > 1 && sizes[[2]] > 2) {
    return(ordered())
  }
  all(sizes == sizes[[1]])
}

#' @param x Some of a column's values, of `n` in all.
#' @return A flag: do they name the rows, and not describe them?
#' @noRd
names_rows <- function(x, name, n) {
  x <- x[!is.na(x)]
  distinct <- vctrs::vec_unique_count(x)
  named <- grepl(id_pattern, name, perl = TRUE) | name %in% names(fold_columns)
  if (distinct < 20) {
    return(named & distinct == length(x))
  }
  if (is.character(x) || is.factor(x)) {
    return(distinct > length(x) / 2 | (named & distinct > most_cuts))
  }
  if (!is.numeric(x) || has_fractions(x)) {
    return(FALSE)
  }
  named || (distinct == length(x) && is_serial(x, n))
}

# Serial numbers lie close together, and long codes have one length.
is_serial <- function(x, n) {
  digits <- nchar(as_text(range(x)))
  diff(range(x)) < 20 * n || (digits[[1]] > 6 && diff(digits) == 0)
}

#' @param given A list from [shared_arguments()].
#' @return A flag: is its truth a column of numbers that cannot be labels?
#' @noRd
seems_amount <- function(given) {
  frame <- columns_of(given$data)
  if (!is.null(declared_truth(given$roles$truth, frame))) {
    return(FALSE)
  }
  truth <- get_column(frame, pick_column(given$roles$truth, frame, "truth"))
  estimate <- frame[pick_columns(given$roles$estimate, frame, "estimate")]
  if (
    !is.numeric(truth) || length(estimate) != 1 || !is.numeric(estimate[[1]])
  ) {
    return(FALSE)
  }
  fractions <- c(has_fractions(truth), has_fractions(as.vector(estimate[[1]])))
  many <- vctrs::vec_unique_count(stats::na.omit(utils::head(truth, 1e4))) > 2
  many && NCOL(estimate[[1]]) == 1 && any(fractions)
}
