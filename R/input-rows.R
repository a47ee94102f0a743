#' The rows that a verb works on
#'
#' @param frame A plain data frame.
#' @param counts A double vector of rows that each row stands for, or `NULL`.
#' @param counted A flag: did a database evaluate the regions and count?
#' @return A list. `kept` will hold the rows' numbers in the user's data, once
#'   any are left out.
#' @noRd
new_rows <- function(frame, counts = NULL, counted = FALSE) {
  list(frame = frame, counts = counts, counted = counted, n_dropped = 0)
}

row_total <- function(rows, which = NULL) {
  if (is.null(which)) {
    return(if (is.null(rows$counts)) nrow(rows$frame) + 0 else sum(rows$counts))
  }
  if (is.null(rows$counts)) sum(which) + 0 else sum(rows$counts[which])
}

slice_rows <- function(rows, at) {
  rows$frame <- vctrs::vec_slice(rows$frame, at)
  rows["counts"] <- list(rows$counts[at])
  if (rows$counted) {
    rows$terms <- vctrs::vec_slice(rows$terms, at)
  }
  rows$kept <- if (is.null(rows$kept)) at else rows$kept[at]
  rows
}

#' Read the rows to fit on
#'
#' @param frame A plain data frame.
#' @param used The names of the columns that will be used.
#' @param counts The name of a column of counts, or `NULL`.
#' @return A list from [new_rows()].
#' @noRd
read_rows <- function(frame, used, counts = NULL) {
  used <- unique(c(used, counts))
  columns <- lapply(rlang::set_names(used), get_column, frame = frame)
  rows <- new_rows(vctrs::new_data_frame(columns, n = nrow(frame)))
  if (is.null(counts)) rows else with_counts(rows, counts)
}

with_counts <- function(rows, column) {
  counts <- read_numbers(rows, column)
  bad <- !is.finite(counts) | counts < 0 | counts != floor(counts)
  if (any(bad)) {
    refuse_counts(column, where_bad(bad, rows))
  }
  if (sum(counts) > 1e15) {
    refuse_size(sum(counts), 1e15, "rows")
  }
  rows$counts <- counts
  # A count of zero stands for no row, so it must not bring a group along.
  if (all(counts > 0)) rows else slice_rows(rows, which(counts > 0))
}

refuse_counts <- function(column, where) {
  refuse(
    "counts",
    c(
      "{.arg counts} must be whole numbers of rows, but {.field {column}} is
     negative, fractional or missing {where}.",
      i = "Survey or case weights would give false certificates. Count each
         independent row once."
    ),
    column = column,
    where = where
  )
}

#' @return A logical vector, or a lone `FALSE` when nothing is missing. Blank
#'   text is missing: that is how `read.csv()` gives an empty cell.
#' @noRd
find_missing <- function(x) {
  if (is.factor(x) && any(is_blank(levels(x)))) {
    x <- as.character(x)
  }
  if (is.character(x)) {
    values <- x[cpp_encode(x, with_codes = FALSE)$first]
    blank <- values[is_blank(values)]
    return(if (length(blank) > 0) x %in% blank else FALSE)
  }
  if (anyNA(unclass(x))) is.na(x) else FALSE
}

drop_missing <- function(rows, columns, na_rm, may_be_empty = FALSE) {
  check_flag(na_rm)
  gaps <- lapply(columns, function(name) find_missing(rows$frame[[name]]))
  bad <- Reduce(`|`, gaps, FALSE)
  if (any(bad)) {
    n <- row_total(rows, bad)
    if (!na_rm) {
      refuse(
        "missing",
        c(
          "{count} {cli::qty(n)}row{?s} ha{?s/ve} a missing value of
         {.or {.field {columns}}}, {where}.",
          i = "Set {.code na_rm = TRUE} to leave them out. The result then
             speaks only of rows that are complete."
        ),
        n = min(n, 2),
        count = format_count(n),
        where = where_bad(bad, rows),
        columns = columns[vapply(gaps, any, logical(1))]
      )
    }
    rows <- slice_rows(rows, which(!bad))
    rows$n_dropped <- n
  }
  if (nrow(rows$frame) == 0 && !may_be_empty) {
    refuse(
      "empty",
      c(
        "There are no complete rows to fit on.",
        i = "Check the filter or the join that made the data."
      )
    )
  }
  rows
}

#' Split rows at random
#'
#' @param n The number of rows.
#' @param share The share for the first part.
#' @param most The most rows that the first part takes.
#' @return A list of two integer vectors, `first` and `second`.
#' @noRd
split_rows <- function(n, share, most = Inf) {
  if (n < 2) {
    refuse("empty", "A split needs at least two rows; there is one.")
  }
  in_first <- logical(n)
  in_first[sample.int(n, min(max(1, round(n * share)), n - 1, most))] <- TRUE
  list(first = which(in_first), second = which(!in_first))
}

#' Read held-out rows, from memory or by counting them in a database
#'
#' @param scores How the estimate will be used; see [read_counted()].
#' @return A list from [new_rows()].
#' @noRd
read_holdout <- function(
  data,
  frame,
  columns,
  layers,
  na_rm,
  scores,
  may_be_empty = FALSE
) {
  complete <- c(columns$truth, columns$estimate, columns$confidence)
  rows <- if (is_lazy(data)) {
    read_counted(data, frame, columns, layers, scores)
  } else {
    read_rows(frame, c(complete, layer_columns(layers)), columns$counts)
  }
  drop_missing(rows, complete, na_rm, may_be_empty)
}
