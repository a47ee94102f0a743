#' The rows that a verb works on, with how they were sampled
#'
#' @param rows A plain data frame of the columns in use, or `NULL` if they stay
#'   in a database. Read it with [rows_of()].
#' @param counts,weight,unit Vectors with a value for each row, or `NULL`: the
#'   like rows that it stands for, its weight, and the code of its cluster.
#' @param columns A named list: the column that plays each part.
#' @param sampling A list from [plan_sampling()].
#' @param n The number of rows that it stands for.
#' @param dropped A list from [dropped_rows()].
#' @param kept Each row's number in the user's table; `NULL` if none was left
#'   out.
#' @param given The user's table, as a plain data frame.
#' @param original The same, without the columns that a verb has worked out.
#' @param recipe A list from [work_out_roles()]: how they were worked out.
#' @param placed For rows that a database has grouped, a data frame of the
#'   values of the regions' terms.
#' @param db A list from [open_database()], if the rows stay in a database.
#' @param specimens A data frame with every label of each column, and values
#'   that show each one's range; or `NULL`. See [sql_census()] and
#'   [count_kinds()].
#' @param kinds For rows in memory, a source with one row of each kind that a
#'   metric of flags can tell apart, and its count; or `NULL`.
#' @param content The hash of `original`, if it has been taken.
#' @param notes,cautions Character vectors for the fit to keep.
#' @noRd
new_source <- function(
  rows,
  counts = NULL,
  weight = NULL,
  unit = NULL,
  columns = list(),
  sampling = plain_sampling,
  n = sum(counts %||% as.double(nrow(rows))),
  dropped = dropped_rows(0),
  kept = NULL,
  given = rows,
  placed = NULL,
  db = NULL,
  specimens = NULL,
  kinds = NULL,
  content = NULL,
  notes = NULL,
  cautions = NULL,
  original = given,
  recipe = NULL
) {
  structure(
    mget(names(formals())),
    class = if (is.null(db)) "vouch_memory_source" else "vouch_database_source"
  )
}

#' @return A source's rows, as a data frame. A database's cannot be had so.
#' @noRd
rows_of <- function(source) {
  source$rows %||% refuse_needs_rows("This step")
}

#' A source whose values can be checked, though its rows may not be counted
#'
#' @return The source. If it has specimens, they stand for its rows.
#' @noRd
specimens_of <- function(source) {
  if (!is.null(source$specimens)) {
    source$rows <- source$specimens
  }
  source
}

#' @param column A string.
#' @return A vector that has every label of a column, and the ends of its range.
#' @noRd
seen_values <- function(source, column) {
  get_column(rows_of(specimens_of(source)), column)
}

#' @return A flag: is each row a unit that counts once, and whose truth is
#'   known?
#' @noRd
is_counted <- function(source) {
  is.null(source$unit) &&
    is.null(source$weight) &&
    !has_strata(source) &&
    !is_censored(source$columns)
}

#' @param source A source in memory.
#' @return The number of its clusters, or else of its rows.
#' @noRd
count_units <- function(source) {
  if (is.null(source$unit)) source$n else vctrs::vec_unique_count(source$unit)
}

#' @param n The number of rows that were left out for missing values.
#' @param by A double vector: how many lacked each column, by its name.
#' @noRd
dropped_rows <- function(n, by = numeric()) {
  list(n = n, by = by[by > 0])
}

#' @param at An integer vector of rows in memory.
#' @param frame A data frame of the columns to keep.
#' @param counts A double vector for all the rows, or `NULL`.
#' @return A source of those rows.
#' @noRd
slice_source <- function(
  source,
  at,
  frame = rows_of(source),
  counts = source$counts
) {
  rlang::inject(new_source(
    vctrs::vec_slice(frame, at),
    counts[at],
    source$weight[at],
    source$unit[at],
    kept = source$kept[at] %||% at,
    placed = if (!is.null(source$placed)) vctrs::vec_slice(source$placed, at),
    !!!source[c("columns", "sampling", "dropped", "given", "recipe")]
  ))
}

#' Some rows for a picture, spread through a table
#'
#' Steps of the golden ratio fall in with no pattern that the rows may have.
#' @return A rising integer vector of at most `most` of the `n` rows.
#' @noRd
some_rows <- function(n, most) {
  if (n <= most) {
    return(seq_len(n))
  }
  at <- as.integer(n * ((seq_len(most) * 0.6180339887498949) %% 1)) + 1L
  sort.int(unique(at), method = "quick")
}

#' @param source A source in memory.
#' @return An integer vector of its rows, each repeated by its count; or `most`
#'   of those, spread through them.
#' @noRd
spread_rows <- function(source, most) {
  at <- if (source$n <= most) {
    seq_len(source$n)
  } else {
    ceiling(source$n * seq_len(most) / most)
  }
  if (is.null(source$counts)) {
    at
  } else {
    findInterval(at, cumsum(source$counts), left.open = TRUE) + 1L
  }
}

#' @param bad A logical vector over the rows of `source`.
#' @return A string that places the first bad rows in the user's data.
#' @noRd
where_bad <- function(bad, source) {
  if (!is.null(source$db) || !is.null(source$placed)) {
    return("in the database table")
  }
  at <- which(bad)
  shown <- c(utils::head(source$kept[at] %||% at, 5), if (length(at) > 5) "...")
  paste(if (length(at) == 1) "in row" else "in rows", toString(shown))
}

#' Rows in memory that lie in the same regions as a source's do
#'
#' @param layers A list of layers.
#' @noRd
placeable_rows <- function(source, layers) {
  UseMethod("placeable_rows")
}

#' @param names A character vector of columns.
#' @return A data frame of their distinct combinations.
#' @noRd
distinct_values <- function(source, names) {
  UseMethod("distinct_values")
}

#' @param exprs A list of expressions in the columns.
#' @return A double vector: the sum of each over the rows where it is known.
#' @noRd
sum_rows <- function(source, exprs) {
  UseMethod("sum_rows")
}

#' @param names A character vector of the user's columns.
#' @return The number of their distinct combinations.
#' @noRd
count_distinct <- function(source, names) {
  UseMethod("count_distinct")
}

#' @return The least and the most value of a column of numbers.
#' @noRd
column_range <- function(source, name) {
  UseMethod("column_range")
}

#' Split rows at random, keeping each cluster whole
#'
#' Counts are split as the rows that they stand for would be.
#' @param source A source in memory.
#' @param share The share of the units for the first part.
#' @param most The most units that the first part takes.
#' @return A list of a `source`; of two integer vectors of its rows, `first` and
#'   `second`; and of the `ratio` of the second's units to the first's.
#' @noRd
split_rows <- function(source, share, most = Inf) {
  unit <- source$unit
  n <- if (is.null(unit)) source$n else max(unit)
  if (n < 2) {
    refuse(
      "empty",
      "A split needs at least two rows or clusters; there is one."
    )
  }
  drawn <- sample.int(n, max(1, min(round(n * share), n - 1, most)))
  if (is.null(unit) && !is.null(source$counts)) {
    source <- with_drawn_first(source, drawn)
    in_first <- seq_along(source$counts) <= length(drawn)
  } else {
    in_first <- replace(logical(n), drawn, TRUE)[unit %||% TRUE]
  }
  list(
    source = source,
    first = which(in_first),
    second = which(!in_first),
    ratio = n / length(drawn) - 1
  )
}

#' @param drawn Places among the rows that a source's counts stand for.
#' @return A source that has a row for each of those, and then counts the rest.
#' @noRd
with_drawn_first <- function(source, drawn) {
  at <- findInterval(sort(drawn), cumsum(source$counts), left.open = TRUE) + 1L
  left <- source$counts - tabulate(at, length(source$counts))
  rest <- which(left > 0)
  source <- slice_source(source, c(at, rest))
  source$counts <- c(rep(1, length(at)), left[rest])
  source$n <- sum(source$counts)
  source
}

#' Refuse incomplete rows, unless they may be dropped and some are left
#'
#' @param dropped A list from [dropped_rows()].
#' @param where A string from [where_bad()].
#' @noRd
check_dropped <- function(dropped, na_rm, where) {
  check_flag(na_rm)
  if (dropped$n > 0 && !na_rm) {
    refuse(
      "missing",
      c(
        "{count} {cli::qty(n)}row{?s} ha{?s/ve} a missing value of
         {.or {.field {columns}}}, {where}.",
        i = "Set {.code na_rm = TRUE} to leave them out. The result then speaks
             only of rows that are complete.",
        x = "That biases it if a label is missing for a reason. If follow-up
             ended too soon, use {.fn event_by}."
      ),
      n = min(dropped$n, 2),
      count = format_count(dropped$n),
      where = where,
      columns = names(dropped$by)
    )
  }
}

#' @inheritParams new_source
#' @return A string from [caution()], if many rows were left out for want of a
#'   truth.
#' @noRd
check_lost_truths <- function(dropped, n, columns) {
  share <- sum(dropped$by[names(dropped$by) %in% columns$truth]) /
    (n + dropped$n)
  if (isTRUE(share > 0.05)) {
    caution(
      "missing_labels",
      c(
        "{percent}% of the rows have no label, so this speaks of the labelled
         rows only.",
        i = "If labels are missing for a reason, such as censoring, it does not
             hold for the rest."
      ),
      percent = signif(100 * share, 3)
    )
  }
}

check_some_rows <- function(n) {
  if (n == 0) {
    refuse(
      "empty",
      c(
        "There are no complete rows to fit on.",
        i = "Check the filter or the join that made the data."
      )
    )
  }
  if (n > 1e15) refuse_size(n, 1e15, "rows")
}

check_counts <- function(counts, column, source) {
  bad <- !is.finite(counts) | counts < 0 | counts != floor(counts)
  if (any(bad)) {
    refuse(
      "counts",
      c(
        "{.arg counts} must be whole numbers of rows, but {.field {column}} is
         negative, fractional or missing {where}.",
        i = "Survey or case weights would give false certificates here. They go
             in {.arg weights}, with {.arg max_weight}."
      ),
      column = column,
      where = where_bad(bad, source)
    )
  }
  counts
}

# Times that differ by less than this share are tied, as in survival::survfit().
time_slack <- sqrt(.Machine$double.eps)
