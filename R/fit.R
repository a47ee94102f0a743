format_version <- 4L

#' Build a fit, whole. It is plain data
#'
#' @param class A character vector of classes, the most specific first.
#' @param source A list from [new_source()].
#' @param outcome A list from [new_outcome()].
#' @param table A tibble, for `tidy()`.
#' @param ... The other named fields.
#' @param events The number of rows that are events.
#' @param cautions A character vector: warnings that the fit repeats.
#' @param earlier The fit that these rows are added to, or `NULL`.
#' @param fixed_layers The layers of the regions that were fixed beforehand,
#'   within which the rows' assumptions are checked; or `NULL`.
#' @param period_of As in [check_days()].
#' @inheritParams check_censoring
#' @noRd
new_fit <- function(
  class,
  source,
  outcome,
  table,
  ...,
  events = count_events(source, outcome),
  n_dropped = source$dropped$n,
  cautions = NULL,
  notes = NULL,
  earlier = NULL,
  fixed_layers = rlang::list2(...)[["layers"]],
  metrics = NULL,
  period_of = NULL
) {
  own <- rlang::list2(...)
  # A design, or a draw from known rows, holds however those depend on each
  # other.
  days <- if (is_independent(source)) {
    so_far <- earlier[["recent_days"]]
    check_days(source, outcome, fixed_layers, so_far, period_of)
  }
  cautions <- c(
    earlier$cautions,
    outcome$cautions,
    source$cautions,
    cautions,
    check_censoring(source, outcome, fixed_layers, own[["edges"]], metrics),
    days$cautions
  )
  # A monitor is void where the fit that it watches is.
  before <- earlier %||% own[["fit"]]
  if (is.null(earlier) && is_void(before)) {
    cautions <- c(before$cautions, cautions)
  }
  has_event <- !is.na(outcome$labels$event) && !is.null(outcome$columns$truth)
  shared <- list(
    format_version = format_version,
    package_version = unname(getNamespaceVersion("vouch")),
    n = sum(source$n, earlier[["n"]]),
    n_dropped = sum(n_dropped, earlier$n_dropped),
    n_events = if (has_event) sum(events, earlier$n_events) else NA_real_,
    fingerprint = fingerprint_of(source, table, earlier$fingerprint),
    lazy = !is.null(source$db),
    columns = source$columns,
    labels = outcome$labels,
    sampling = kept_sampling(source$sampling, earlier$sampling),
    cautions = unique(c(character(), cautions)),
    reused = "reused_rows" %in% names(cautions) || isTRUE(before$reused),
    missampled = is_missampled(cautions) || isTRUE(before[["missampled"]]),
    notes = unique(c(
      character(),
      earlier$notes,
      source$notes,
      outcome$notes,
      notes
    )),
    table = table
  )
  shared$recipe <- source$recipe
  if (isTRUE(own$method %in% c("anytime", "monitor"))) {
    shared$recent_days <- days[c("recent", "looks")]
  }
  sums <- truth_sums(source$recipe$truth, source$columns)
  if (!is.null(sums)) {
    shared$truth_counts <- sum_rows(source, sums) +
      (earlier$truth_counts %||% 0)
  }
  shared$aside <- before[["aside"]] %||%
    aside_names(c(shared, own), names(source$given))
  without_void_trust(structure(c(shared, own), class = c(class, "vouch_fit")))
}

#' Build a fit from another, of the same rows
#'
#' @param fit A `vouch_fit`. If it is void, so is the new one.
#' @inheritParams new_fit
#' @noRd
derived_fit <- function(class, fit, table, ...) {
  kept <- c(
    "format_version",
    "package_version",
    "n",
    "n_dropped",
    "n_events",
    "fingerprint",
    "lazy",
    "columns",
    "labels",
    "sampling",
    "cautions",
    "reused",
    "missampled",
    "notes",
    "recipe",
    "truth_counts",
    "aside"
  )
  fields <- unclass(fit)[intersect(kept, names(fit))]
  without_void_trust(structure(
    c(fields, rlang::list2(table = table, ...)),
    class = c(class, "vouch_fit")
  ))
}
