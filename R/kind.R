# What a kind of fit supplies. Shared code calls these generics, and names no
# kind.

#' @param fit A `vouch_fit`, perhaps from a damaged file.
#' @return A flag: are its own fields there, and do they agree with each other?
#' @noRd
is_intact <- function(fit) {
  UseMethod("is_intact")
}

#' @return A list of plain text:
#'   * `title`, `finding` and `guarantee`;
#'   * `concerns`, which name what failed and then what is open;
#'   * `notes`, to print beside the table, and a `guide` to reading it;
#'   * what it `assumes`, and its `caveats`: what it does not promise.
#' @noRd
describe <- function(fit) {
  UseMethod("describe")
}

#' @param most The most rows that are wanted.
#' @return A data frame of text, with bounds rounded outward. Its attribute
#'   `size`, if any, is the number of rows that it would have in full.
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

#' @return `NULL`, or a list of `advice` and perhaps a `table` of text: what
#'   would settle the questions that are open.
#' @noRd
next_steps <- function(fit) {
  UseMethod("next_steps")
}

#' @return A number of inches, for a plot 7 wide.
#' @noRd
figure_height <- function(fit) {
  UseMethod("figure_height")
}

#' @param db A list from [open_database()].
#' @return A list: the regions' `order`, the SQL of a `key` from 1, and a data
#'   frame of the `results` for each key.
#' @noRd
sql_cases <- function(fit, db, ...) {
  UseMethod("sql_cases")
}

#' @return A list of the `watches` from [new_watch()], and the names of what is
#'   trusted but `unwatched`.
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
is_intact.vouch_fit <- function(fit) {
  FALSE
}

#' @export
next_steps.vouch_fit <- function(fit) {
  NULL
}

#' @export
figure_height.vouch_fit <- function(fit) {
  4.2
}

#' @export
sql_cases.vouch_fit <- function(fit, db, ...) {
  refuse_needs_rows("This kind of fit")
}

#' @export
watch_list.vouch_fit <- function(fit) {
  refuse(
    "argument",
    "{.arg fit} must come from a {.fn certify_*} function or from
     {.fn discover_regions}."
  )
}

#' One certified claim that a monitor tests
#'
#' @param metric A list from [new_metric()].
#' @param target A number that the metric is certified to be `at_most`, or else
#'   at least.
#' @param regions The numbers of the regions in which it is.
#' @param name A string that names the claim.
#' @noRd
new_watch <- function(
  metric,
  target,
  regions,
  at_most = TRUE,
  name = metric$name
) {
  list(
    metric = metric,
    target = target,
    regions = regions,
    at_most = at_most,
    name = name
  )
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
  is.data.frame(table) && all(lengths(table) == nrow(table))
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
