#' Read the complete rows of a data frame
#'
#' @param frame A plain data frame.
#' @param needed The names of the columns that every row must have.
#' @param values A named list of terms that every row must have a value of. Each
#'   becomes a column of that name.
#' @param also The names of further columns, which may have missing values.
#' @param may_be_empty A flag: is it no error to find no row?
#' @param excluded A logical vector: the rows that are no part of the sample.
#' @param threshold A number, if all that will be counted is labels and the
#'   flags at it; else `NULL`.
#' @inheritParams new_source
#' @return A list from [new_source()].
#' @noRd
read_frame <- function(
  frame,
  needed,
  na_rm,
  values = NULL,
  also = NULL,
  columns = list(),
  sampling = plain_sampling,
  may_be_empty = FALSE,
  notes = NULL,
  cautions = NULL,
  original = frame,
  recipe = NULL,
  excluded = FALSE,
  threshold = NULL
) {
  used <- unique(c(needed, also, term_columns(values), columns$counts))
  plain <- lapply(rlang::set_names(used), get_column, frame = frame)
  every <- with_terms(
    new_source(vctrs::new_data_frame(plain, n = nrow(frame))),
    values
  )
  counts <- if (!is.null(columns$counts)) {
    check_counts(read_numbers(every, columns$counts), columns$counts, every)
  }
  weight <- sampling$held[["weight"]]
  # A count of zero stands for no row, and so does a weight of zero in a design.
  real <- (counts %||% weight %||% 1) > 0 & !excluded
  census <- if (!is.null(threshold)) {
    count_kinds(rows_of(every), original, columns, threshold)
  }
  gaps <- lapply(
    (census$specimens %||% rows_of(every))[union(needed, names(values))],
    function(x) {
      find_missing(x) & real
    }
  )
  bad <- Reduce(`|`, gaps, FALSE)
  rows_with <- function(gap) sum(counts[gap] %||% gap) + 0
  dropped <- dropped_rows(rows_with(bad), vapply(gaps, rows_with, 0))
  check_dropped(dropped, na_rm, where_bad(bad, every))
  kept <- if (!all(real & !bad)) which(real & !bad)
  complete <- if (is.null(kept)) every else slice_source(every, kept)
  counts <- counts[kept %||% seq_along(counts)]
  n <- sum(counts %||% as.double(nrow(rows_of(complete))))
  if (n > 0 || !may_be_empty) {
    check_some_rows(n)
  }
  weight <- weight[kept %||% seq_along(weight)] %||%
    read_weights(complete, columns$weights, sampling)
  estimated <- !is.null(columns$weights) &&
    seem_estimated(
      utils::head(weight, 1000),
      mean(weight),
      sum(weight == sampling$max_weight)
    )
  unit <- if (!is.null(columns$cluster)) {
    cluster_codes(rows_of(complete)[[columns$cluster]], columns$cluster)
  }
  new_source(
    rows_of(complete),
    counts,
    weight,
    unit,
    columns,
    seen_sampling(
      sampling,
      columns,
      weight,
      if (!is.null(unit)) max(unit, 0),
      estimated
    ),
    n,
    dropped,
    kept,
    frame,
    notes = notes,
    cautions = c(cautions, check_lost_truths(dropped, n, columns)),
    original = original,
    recipe = recipe,
    specimens = census$specimens,
    kinds = census$kinds,
    content = census$content
  )
}

#' Check, count and hash plain rows in one pass
#'
#' @param rows A data frame of a truth, an estimate and the regions' columns.
#' @inheritParams new_source
#' @return A list of the table's `content`. If the rows are complete and of few
#'   kinds, it also has their `specimens`, and a source of those `kinds`.
#' @noRd
count_kinds <- function(rows, original, columns, threshold) {
  score <- rows[[columns$estimate]]
  scored <- is.double(score) && !is.object(score)
  alike <- rows[!(scored & names(rows) == columns$estimate)]
  census <- take_census(original, alike, if (scored) score, threshold)
  specimens <- vctrs::vec_slice(rows, census$first)
  gaps <- unlist(lapply(specimens[unlist(columns)], find_missing))
  if (nrow(specimens) == 0 || any(gaps)) {
    return(census["content"])
  }
  list(
    content = census$content,
    specimens = specimens,
    kinds = new_source(specimens, census$count)
  )
}

#' @param terms A named list of terms.
#' @return A source whose frame also has their values, under those names.
#' @noRd
with_terms <- function(source, terms) {
  values <- lapply(terms, term_values, source = source)
  others <- unclass(rows_of(source))[!names(rows_of(source)) %in% names(terms)]
  new_source(vctrs::new_data_frame(
    c(others, values),
    n = nrow(rows_of(source))
  ))
}

#' @export
placeable_rows.vouch_memory_source <- function(source, layers) {
  source
}

#' @export
distinct_values.vouch_memory_source <- function(source, names) {
  columns <- rows_of(source)[names]
  vctrs::vec_slice(columns, distinct_rows(columns)$first)
}

#' @export
sum_rows.vouch_memory_source <- function(source, exprs) {
  vapply(
    exprs,
    function(expr) {
      each <- eval(expr, rows_of(source))
      sum(
        if (is.null(source$counts)) each else each * source$counts,
        0,
        na.rm = TRUE
      )
    },
    0
  )
}

#' @export
column_range.vouch_memory_source <- function(source, name) {
  cpp_range(as.double(rows_of(source)[[name]]))
}

#' @export
count_distinct.vouch_memory_source <- function(source, names) {
  vctrs::vec_unique_count(source$given[names])
}
