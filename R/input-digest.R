#' Sum up some columns in a few numbers
#'
#' @param columns A list of vectors; others, such as lists, are passed over.
#' @param sought Hashes of rows from other digests.
#' @return A list: a `summary`, with the parts named in `digest_parts`; and the
#'   hashes that were `found` in just one row.
#' @noRd
digest_rows <- function(columns, sought = NULL) {
  columns <- plain_columns(columns)
  n <- max(0, lengths(columns))
  sought <- sort(unique(c(numeric(), sought)))
  digest <- cpp_digest_rows(lapply(columns, digest_column), n, sought)
  unique <- length(digest$sketch) >= 8 && all(digest$sketch_rows == 1)
  list(
    # The sketch is of no use unless each of its rows is one of a kind.
    summary = c(
      n,
      digest$content,
      digest$order,
      length(digest$sketch) == 16,
      if (unique) digest$sketch[1:8] else rep(-1, 8)
    ),
    found = sought[digest$found == 1]
  )
}

digest_parts <- list(n = 1, content = 2, order = 3, varied = 4, sketch = 5:12)

plain_columns <- function(columns) {
  types <- c("logical", "integer", "double", "character")
  Filter(
    function(x) typeof(x) %in% types && is.null(dim(x)),
    unname(as.list(columns))
  )
}

#' @param coded A flag: must text be given as codes?
#' @noRd
digest_column <- function(x, coded = TRUE) {
  if (is.character(x) && coded) {
    found <- cpp_encode(x)
    x <- new_factor(found$codes, x[found$first])
  }
  list(values = x, keys = if (is.factor(x)) text_keys(levels(x)))
}

text_keys <- function(text) {
  cpp_text_keys(one_spelling(enc2utf8(text)))
}

#' Hash a table's rows, and count those that are alike, in one pass
#'
#' @param frame A list of columns, whose order does not matter.
#' @param alike,probability,threshold A list of vectors; a double vector or
#'   `NULL`; and a number. See `core/tally/census.h`.
#' @return A list of the table's `content`; and of the `first` row of each kind
#'   and its `count`, which are empty if they could not be found.
#' @noRd
take_census <- function(
  frame,
  alike = list(),
  probability = NULL,
  threshold = 0
) {
  columns <- unclass(frame)
  if (!is.null(names(columns))) {
    columns <- columns[stable_order(list(names(columns)))]
  }
  columns <- plain_columns(unlist(lapply(columns, split_column), FALSE))
  cpp_census(
    lapply(columns, digest_column, coded = FALSE),
    function(column, rows) text_keys(.subset(columns[[column]], rows)),
    lapply(alike, function(x) list(values = x, keys = NULL)),
    probability,
    threshold,
    max(0, lengths(columns)),
    thread_count()
  )
}

#' Name the content of a table, whatever the order of its rows and columns
#'
#' @param table The fit's table, which stands for the rows of a database.
#' @param earlier The fingerprint of the rows so far, or `NULL`.
#' @return A string.
#' @noRd
fingerprint_of <- function(source, table, earlier = NULL) {
  content <- take_census(list(
    source$content %||% take_census(source$original)$content,
    if (!is.null(source$db)) take_census(table)$content,
    earlier
  ))$content
  toupper(sprintf("%07x%06x", content %/% 2^24, content %% 2^24))
}

#' @return A list of the vectors in a column, which may be a matrix or a table.
#' @noRd
split_column <- function(x) {
  if (is.data.frame(x)) {
    as.list(x)
  } else if (is.array(x)) {
    lapply(asplit(matrix(unclass(x), nrow(x)), 2), as.vector)
  } else {
    list(x)
  }
}

#' Do some columns repeat the rows of earlier digests, or most of them?
#'
#' Rows with few distinct values can agree by chance, so those must also agree
#' in order, unless they are many.
#' @param before A matrix with a `summary` in each column.
#' @param size The number of rows that the columns stand for.
#' @param counted A flag: is each row a count?
#' @return A list: the flag `again`, and the columns' own `summary`.
#' @noRd
find_repeats <- function(columns, before, size = NULL, counted = FALSE) {
  before <- as.matrix(before)
  sketches <- before[digest_parts$sketch, , drop = FALSE]
  now <- digest_rows(columns, sketches[sketches >= 0])
  part <- function(name) now$summary[[digest_parts[[name]]]]
  equal <- function(name) before[digest_parts[[name]], ] == part(name)
  size <- size %||% part("n")
  unlikely <- part("varied") == 1 |
    size >= 500 |
    (equal("order") & part("n") >= 3)
  same <- equal("n") & equal("content") & size >= 20 & unlikely
  shared <- colSums(array(sketches %in% now$found, dim(sketches))) >= 4
  # A row's number and its labels, or a cell and its count, can agree by chance.
  telling <- !counted && any(vapply(columns, is_measurement, NA))
  list(again = any(same | (shared & telling)), summary = now$summary)
}

is_measurement <- function(x) {
  is.double(x) && any(utils::head(unclass(x), 1000) %% 1 != 0, na.rm = TRUE)
}

#' @param layers A list of layers; those of a search hold its `searched` rows.
#' @param frame A data frame.
#' @return A string from [caution()], or `NULL`.
#' @noRd
check_fresh_rows <- function(layers, frame) {
  searches <- unlist(unique(lapply(layers, `[[`, "searched")), FALSE)
  if (any(vapply(searches, was_searched, NA, frame))) {
    caution(
      "reused_rows",
      c(
        "These seem to be the rows that found the rules, so the result is no
         guarantee.",
        i = "Check the rules on other rows."
      )
    )
  }
}

was_searched <- function(search, frame) {
  if (!all(search$columns %in% names(frame))) {
    return(FALSE)
  }
  columns <- unclass(frame)[search$columns]
  if (is.null(search$digest)) {
    return(identical(rlang::hash(lapply(columns, as.vector)), search$hash))
  }
  find_repeats(columns, search$digest)$again
}

#' Remember a batch of an anytime fit, and catch one that comes again
#'
#' @param earlier A matrix of the latest batches' digests, or `NULL`. Its size
#'   is fixed, so that the fit does not grow.
#' @return A list of the `batches` with this one, and any `cautions`.
#' @noRd
note_batch <- function(source, totals, earlier) {
  earlier <- earlier %||% matrix(-1, max(unlist(digest_parts)), batches_kept)
  lazy <- !is.null(source$db)
  found <- find_repeats(
    if (lazy) totals else source$given,
    earlier,
    source$n,
    lazy || !is.null(source$counts)
  )
  list(
    batches = cbind(found$summary, earlier[, -ncol(earlier)]),
    cautions = if (found$again) {
      caution(
        "reused_rows",
        c(
          "A batch seems to repeat the rows of an earlier one. If so, the result
           is no guarantee.",
          i = "Give each row to the fit once."
        )
      )
    }
  )
}

batches_kept <- 100

#' Set a small part of the units aside, by chance but with one answer
#'
#' The stream is seeded from the rows, and never from R's.
#' @param source A source in memory.
#' @param columns A list of vectors: all that tells its rows apart.
#' @param strata `NULL`, or a list of integer vectors of rows that are not in
#'   clusters. Each then gives its own part, and other rows are in neither.
#' @return A list of two sources: the part set `aside`, and the `rest`.
#' @noRd
set_aside <- function(source, columns, strata = NULL) {
  columns <- plain_columns(c(columns, list(source$weight)))
  draw <- function(columns, counts, units) {
    cpp_set_aside(
      lapply(columns, digest_column),
      length(columns[[1]]),
      counts,
      source$unit,
      max(source$unit, 0L),
      ceiling(min(max(units / 10, 50), units / 4, 5000))
    )
  }
  held <- source$counts %||% 1
  if (is.null(strata)) {
    drawn <- draw(columns, source$counts, count_units(source))
  } else {
    held <- drawn <- numeric(nrow(rows_of(source)))
    for (at in strata) {
      held[at] <- source$counts[at] %||% 1
      drawn[at] <- draw(lapply(columns, `[`, at), held[at], sum(held[at]))
    }
  }
  part <- function(counts) {
    slice_source(
      source,
      which(counts > 0),
      counts = if (!is.null(source$counts)) counts
    )
  }
  list(aside = part(drawn), rest = part(held - drawn))
}
