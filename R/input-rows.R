#' The rows that a verb works on
#'
#' @param frame A plain data frame.
#' @param counts A double vector of rows that each row stands for, or `NULL`.
#' @param counted A flag: did a database evaluate the regions and count?
#' @return A list. `kept` will hold the rows' numbers in the user's data, once
#'   any are left out. [read_holdout()] adds the rest.
#' @noRd
new_rows <- function(frame, counts = NULL, counted = FALSE) {
  structure(
    list(
      frame = frame,
      counts = counts,
      counted = counted,
      n_dropped = 0,
      sampling = plain_sampling
    ),
    class = "vouch_rows"
  )
}

# Each row is a unit, and counts once.
plain_sampling <- list(cap = 1, max_weight = 1, out_of_fold = FALSE)

# What has a value for each row, beside the frame.
row_parts <- c("counts", "terms", "side", "score_sum", "unit", "weight")

row_total <- function(rows, which = NULL) {
  if (is.null(which)) {
    return(if (is.null(rows$counts)) nrow(rows$frame) + 0 else sum(rows$counts))
  }
  if (is.null(rows$counts)) sum(which) + 0 else sum(rows$counts[which])
}

slice_rows <- function(rows, at) {
  rows$frame <- vctrs::vec_slice(rows$frame, at)
  for (part in intersect(row_parts, names(Filter(Negate(is.null), rows)))) {
    rows[[part]] <- vctrs::vec_slice(rows[[part]], at)
  }
  if (!is.null(rows$roles)) {
    rows$roles <- lapply(rows$roles, `[`, at)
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
  rows$value_labels <- lapply(unclass(frame)[used], value_labels)
  if (is.null(counts)) rows else read_counts(rows, counts)
}

read_counts <- function(rows, column) {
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
      i = "Survey or case weights would give false certificates here. They go
         in {.arg weights}, with {.arg max_weight}."
    ),
    column = column,
    where = where
  )
}

drop_missing <- function(rows, columns, na_rm, may_be_empty = FALSE) {
  check_flag(na_rm)
  gaps <- lapply(columns, function(name) {
    gap <- find_missing(rows$frame[[name]])
    if (identical(rows$sided, name)) gap & is.na(rows$side) else gap
  })
  bad <- Reduce(`|`, gaps, FALSE)
  if (any(bad)) {
    n <- row_total(rows, bad)
    causes <- columns[vapply(gaps, any, NA)]
    if (!na_rm) {
      refuse_missing(n, causes, where_bad(bad, rows))
    }
    rows$dropped_for <- c(rows$dropped_for, causes)
    rows <- slice_rows(rows, which(!bad))
    rows$n_dropped <- rows$n_dropped + n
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

refuse_missing <- function(n, columns, where) {
  refuse(
    "missing",
    c(
      "{count} {cli::qty(n)}row{?s} ha{?s/ve} a missing value of
       {.or {.field {columns}}}, {where}.",
      i = "Set {.code na_rm = TRUE} to leave them out. The result then speaks
           only of rows that are complete."
    ),
    n = min(n, 2),
    count = format_count(n),
    where = where,
    columns = unname(columns)
  )
}

#' Split rows at random, keeping each cluster whole
#'
#' @param rows A list from [new_rows()].
#' @param share The share of the units for the first part.
#' @param most The most units that the first part takes.
#' @return A list of two integer vectors, `first` and `second`, and the `ratio`
#'   of the second's units to the first's.
#' @noRd
split_rows <- function(rows, share, most = Inf) {
  unit <- rows[["unit"]]
  n <- if (is.null(unit)) nrow(rows$frame) else max(unit)
  if (n < 2) {
    refuse(
      "empty",
      "A split needs at least two rows or clusters; there is one."
    )
  }
  size <- min(round(n * share), n - 1, most)
  in_first <- logical(n)
  in_first[sample.int(n, max(1, size))] <- TRUE
  ratio <- n / sum(in_first) - 1
  if (!is.null(unit)) {
    in_first <- in_first[unit]
  }
  list(first = which(in_first), second = which(!in_first), ratio = ratio)
}
