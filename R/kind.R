# What a kind of fit supplies. Shared code calls these generics, and names no
# kind. All but describe() have defaults, here or in `R/kind-defaults.R`.

#' @param fit A `vouch_fit`, perhaps from a damaged file.
#' @return A flag: are its own fields there, and do they agree with each other?
#' @noRd
is_intact <- function(fit) {
  UseMethod("is_intact")
}

#' @return A list of plain text:
#'   * `title`, `finding` and `guarantee`, which are short;
#'   * `alerts`, without which the result would mislead;
#'   * `notes`, the most useful first, and a `guide` to reading the table;
#'   * what it `assumes`, unless that is [holdout_assumptions()]; and its
#'     `caveats`: what it does not promise;
#'   * for a report, its `cohort`, if that is not the rows that it counted; and
#'     a `key`, without which the first page's figures would be misread.
#' @noRd
describe <- function(fit) {
  UseMethod("describe")
}

#' @param most The most rows that are wanted.
#' @return A data frame of text, with bounds rounded outward. Its attribute
#'   `size`, if any, is the number of rows that it would have in full; and with
#'   `in_order`, a report does not move its words to the front.
#' @noRd
display <- function(fit, most = Inf) {
  UseMethod("display")
}

#' @return A list of its own columns of `glance()`.
#' @noRd
headline <- function(fit) {
  UseMethod("headline")
}

#' @return A named list of the choices that the user made.
#' @noRd
settings <- function(fit) {
  UseMethod("settings")
}

#' @return Those of [settings()] that have a value.
#' @noRd
given_settings <- function(fit) {
  shown <- Filter(function(x) length(x) > 0 && !anyNA(x), settings(fit))
  shown[!duplicated(names(shown))]
}

#' @return A data frame from [new_checks()], or `NULL` if the fit is of a kind
#'   that has no targets.
#' @noRd
list_checks <- function(fit) {
  UseMethod("list_checks")
}

#' @param status An integer vector: the codes of a fit's checks' statuses.
#' @return Those of them that make its verdict, as they count toward it.
#' @noRd
verdict_status <- function(fit, status) {
  UseMethod("verdict_status")
}

#' @return A string: why no gate may pass a fit, whatever its verdict; or
#'   `NULL`.
#' @noRd
barred_by <- function(fit) {
  UseMethod("barred_by")
}

#' @return A character vector: what a fit warns of or still waits for, which a
#'   passing verdict must not hide; or `NULL`.
#' @noRd
outstanding <- function(fit) {
  UseMethod("outstanding")
}

#' @return A number of inches, for a plot 7 wide.
#' @noRd
figure_height <- function(fit) {
  UseMethod("figure_height")
}

#' @param db A list from [open_database()].
#' @param ... The further arguments of `predict()`.
#' @return A list: the `columns` of `predict()` as SQL, in terms of the region's
#'   name, `.region`; the regions' `order`, from the one that a row takes first;
#'   and the flag `unnamed`, if `predict()` has no `.region`.
#' @noRd
sql_answers <- function(fit, db, ...) {
  UseMethod("sql_answers")
}

#' @return A list of the `watches` from [new_watch()], and the names of the
#'   fit's metrics that are `unwatched`.
#' @noRd
watch_list <- function(fit) {
  UseMethod("watch_list")
}

#' @param holdout A list from [reopen_holdout()].
#' @return A list of its `source`, and the `outcome` that the fit's claims are
#'   written in.
#' @noRd
reread <- function(fit, holdout, na_rm) {
  UseMethod("reread")
}

#' @export
verdict_status.vouch_fit <- function(fit, status) {
  if (isFALSE(fit[["shown_missed"]])) pmin(status, 2L) else status
}

#' @export
barred_by.vouch_fit <- function(fit) {
  if (is_void(fit)) "Its guarantee is void, so nothing in it is trusted."
}

#' @export
outstanding.vouch_fit <- function(fit) {
  NULL
}

#' @export
sql_answers.vouch_fit <- function(fit, db, ...) {
  refuse(
    "needs_rows",
    c(
      "This kind of fit cannot answer in SQL.",
      i = "Use {.fn predict} on the rows, after {.fn dplyr::collect}."
    )
  )
}

#' @export
watch_list.vouch_fit <- function(fit) {
  refuse(
    "argument",
    "{.arg fit} must come from a {.fn certify_*} function or from
     {.fn discover_regions}."
  )
}

#' What a fit holds to a target, with a row for each row of its table
#'
#' @param table A list of the `region`'s name, the `status`, the `estimate` and
#'   its `lower` and `upper` limits; and perhaps the `rows_needed`, and the
#'   `metric` by its name.
#' @param metric A character vector: what is measured, in words.
#' @param least,most Double vectors, which are recycled: its targets.
#' @param why A character vector: where it is not `NA`, it says why a check is
#'   not trusted, in place of the numbers.
#' @return A data frame.
#' @noRd
new_checks <- function(table, metric, least = -Inf, most = Inf, why = NA) {
  size <- length(table$status)
  vctrs::data_frame(
    !!!table[c("region", "status", "estimate", "lower", "upper")],
    name = rep_len(table[["metric"]] %||% metric, size),
    metric = rep_len(metric, size),
    least = rep_len(least, size),
    most = rep_len(most, size),
    rows_needed = table[["rows_needed"]] %||% NA_real_,
    why = rep_len(as.character(why), size),
    .size = size
  )
}

#' @return A string: the fit's verdict, or `NA` if it has no target.
#' @noRd
verdict_of <- function(fit) {
  checks <- list_checks(fit)
  status <- as.integer(checks$status)
  if (is.null(checks) || (length(status) > 0 && all(is.na(status)))) {
    return(NA_character_)
  }
  status <- verdict_status(fit, status[!is.na(status)])
  status_levels[[max(status, 1 + (length(status) == 0 || is_void(fit)))]]
}

#' @return A flag: does a supporting fit stand in the way of a verdict?
#' @noRd
is_obstacle <- function(fit) {
  verdict_of(fit) %in% "untrusted" || !is.null(barred_by(fit))
}

#' One certified claim that a monitor tests
#'
#' @param metric A list from [new_metric()].
#' @param target A number that the metric is certified to be `at_most`, or else
#'   at least.
#' @param regions The numbers of the regions in which it is.
#' @param name A string that names the claim.
#' @param flag An expression in roles: the rows that the model flags.
#' @noRd
new_watch <- function(
  metric,
  target,
  regions,
  at_most = TRUE,
  name = metric$name,
  flag = quote(flag)
) {
  mget(names(formals()))
}

#' @param fit A list.
#' @param ... Named tests, one for each field.
#' @return A flag.
#' @noRd
has_fields <- function(fit, ...) {
  tests <- list(...)
  all(mapply(function(ok, name) ok(fit[[name]]), tests, names(tests)))
}

is_number <- function(x) is.numeric(x) && length(x) == 1

is_intact_table <- function(table) {
  is.data.frame(table) && all(vapply(table, NROW, 0) == nrow(table))
}

is_intact_terms <- function(terms) {
  intact <- function(term) !is.null(term[["expr"]]) && is.list(term[["types"]])
  rlang::is_named(terms) && all(vapply(terms, intact, logical(1)))
}

is_intact_layers <- function(layers) {
  is.list(layers) &&
    all(vapply(
      layers,
      function(layer) {
        is.list(layer) &&
          rlang::is_string(layer$kind) &&
          is_intact_terms(layer$terms) &&
          length(layer$names) == NROW(layer$keys %||% 1)
      },
      logical(1)
    ))
}
