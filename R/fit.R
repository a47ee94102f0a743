format_version <- 2L

#' Build a fit, whole. It is plain data
#'
#' @param class A character vector of classes, the most specific first.
#' @param rows A list from [new_rows()], with its `labels` and `columns`.
#' @param table A tibble, for `tidy()`.
#' @param ... The other named fields.
#' @param events The number of rows that are events, or `NA`.
#' @param cautions A character vector: warnings that the fit repeats.
#' @param earlier The fit that these rows are added to, or `NULL`.
#' @noRd
new_fit <- function(
  class,
  rows,
  table,
  ...,
  events = count_events(rows),
  cautions = NULL,
  earlier = NULL
) {
  labels <- rows$labels %||% no_labels
  cautions <- c(earlier$cautions, labels$cautions, rows$cautions, cautions)
  fit <- rlang::list2(
    format_version = format_version,
    package_version = unname(getNamespaceVersion("vouch")),
    n = row_total(rows) + (earlier[["n"]] %||% 0),
    n_dropped = rows$n_dropped + (earlier$n_dropped %||% 0),
    n_events = events + (earlier$n_events %||% 0),
    fingerprint = fingerprint_of(rows, table, earlier$fingerprint),
    columns = rows$columns,
    labels = labels[names(labels) != "cautions"],
    sampling = merge_sampling(rows$sampling, earlier$sampling),
    cautions = unique(c(character(), cautions)),
    reused = "reused_rows" %in% names(cautions) || isTRUE(earlier$reused),
    notes = unique(c(character(), earlier$notes, rows$notes)),
    table = table,
    ...
  )
  structure(fit, class = c(class, "vouch_fit"))
}

no_labels <- list(
  levels = character(),
  zero_one = FALSE,
  event = NA_integer_,
  unseen = NA_integer_
)

#' @param outcomes A data frame from [tally_regions()], if there is one: where
#'   its regions hold each row once, they have been counted already.
#' @noRd
count_events <- function(rows, outcomes = NULL) {
  if (!isTRUE(rows$labels$event > 0) || is.null(rows$columns$truth)) {
    return(NA_real_)
  }
  if (length(rows$layers) == 1 && sum(outcomes$rows) == row_total(rows)) {
    return(sum(outcomes$events))
  }
  truth <- label_codes(rows, rows$columns$truth, rows$labels)
  size <- length(rows$labels$levels)
  cpp_tally_codes(truth, size, rows$counts)[[rows$labels$event]]
}

merge_sampling <- function(now, before) {
  if (!is.null(before)) {
    now$out_of_fold <- now$out_of_fold || before$out_of_fold
    clusters <- c(now$clusters, before$clusters)
    now$clusters <- if (length(clusters) == 2) sum(clusters)
  }
  now
}
