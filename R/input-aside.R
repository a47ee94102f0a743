# A fit may read a column that is named as one of its answers is: tidymodels
# names its predictions so, and augment() leaves such columns. augment() then
# sets the user's column aside, and the fit reads it from there.

answer_names <- c(
  ".pred",
  ".pred_class",
  ".pred_set",
  ".pred_lower",
  ".pred_upper",
  ".pred_size",
  ".pred_labels",
  ".pred_p0",
  ".pred_p1",
  ".status",
  ".region",
  ".reason"
)

#' @param fit A list of a fit's parts.
#' @param taken A character vector: the names in the table that was fitted on.
#' @return A character vector of the names under which a fit's inputs are set
#'   aside, named by the inputs.
#' @noRd
aside_names <- function(fit, taken = NULL) {
  inputs <- intersect(
    answer_names,
    c(
      unlist(fit$columns),
      fit[["recipe"]]$truth$inputs,
      term_columns(c(layer_terms(fit[["layers"]]), fit[["features"]]))
    )
  )
  vapply(
    inputs,
    function(name) {
      while (name %in% c(inputs, taken)) {
        name <- paste0(name, "_model")
      }
      name
    },
    ""
  )
}

#' @param table A list from [open_table()].
#' @param aside A vector from [aside_names()], or `NULL`.
#' @return The table, with what was set aside under its own names again.
#' @noRd
with_inputs_restored <- function(table, aside) {
  aside <- aside[aside %in% names(table$frame)]
  if (length(aside) == 0) {
    table
  } else {
    with_table_columns(table, rlang::syms(aside))
  }
}

# Some verbs work out columns under these names, and a saved fit holds them.
check_names_free <- function(used, names) {
  for (name in intersect(names, used)) {
    refuse(
      "column",
      "This function works out a column {.field {name}} of its own, so rename
       yours.",
      name = name
    )
  }
}
