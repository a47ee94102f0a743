is_number <- function(x) is.numeric(x) && length(x) == 1

common_fields <- function() {
  list(
    n = is_number,
    n_dropped = is_number,
    delta = is_number,
    method = rlang::is_string,
    guarantee = rlang::is_string,
    columns = is.list,
    table = is_whole_table,
    labels = is_whole_labels
  )
}

is_whole_table <- function(table) {
  is.data.frame(table) && all(lengths(table) == nrow(table))
}

is_whole_labels <- function(labels) {
  is.list(labels) &&
    is.character(labels$levels) &&
    rlang::is_bool(labels$zero_one) &&
    isTRUE(labels$event %in% c(NA, seq_along(labels$levels)))
}

is_whole_terms <- function(terms) {
  whole <- function(term) !is.null(term[["expr"]]) && is.list(term[["types"]])
  rlang::is_named(terms) && all(vapply(terms, whole, logical(1)))
}

is_whole_layers <- function(layers) {
  is.list(layers) &&
    all(vapply(
      layers,
      function(layer) {
        is.list(layer) &&
          rlang::is_string(layer$kind) &&
          is_whole_terms(layer$terms) &&
          length(layer$names) == NROW(layer$keys %||% 1)
      },
      logical(1)
    ))
}

#' Check a fit that may have come from a file
#'
#' A later format will add its migration here.
#' @param fit A `vouch_fit`.
#' @return The fit.
#' @noRd
check_fit <- function(fit) {
  version <- if (is.list(fit)) fit[["format_version"]]
  if (!is_number(version) || !isTRUE(version >= 1)) {
    refuse_damaged()
  }
  if (version > format_version) {
    refuse(
      "format_version",
      c(
        "This fit has format {found}, and this version of vouch reads formats up
       to {known}.",
        i = "Update vouch."
      ),
      found = version,
      known = format_version
    )
  }
  kind <- kind_of(fit)
  fields <- c(common_fields(), kind$fields)
  whole <- tryCatch(
    all(mapply(function(ok, name) ok(fit[[name]]), fields, names(fields))) &&
      kind$agrees(fit),
    error = function(cause) FALSE
  )
  if (!isTRUE(whole)) {
    refuse_damaged()
  }
  fit
}
