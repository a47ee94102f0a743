# A verb names no kind of sample. It says what its method needs, as a character
# vector with the reason for each need:
#
# * `rows`: the rows themselves, in memory.
# * `independent`: units that are independent draws.
# * `alike`: rows with no clusters and no weights.
# * `known`: every row's outcome, so none may be censored.
# * `labels`: a truth that is a label, and not an amount.
# * `one_score`: one column as the estimate, and not one for each label.

#' Refuse a sample that lacks something, if a verb needs it
#'
#' @param needs A verb's needs.
#' @param lacked A string: the name of what the sample lacks; or `NULL`.
#' @param traits A list from [sampling_traits()].
#' @noRd
check_need <- function(needs, lacked, traits = NULL) {
  if (!isTRUE(lacked %in% names(needs))) {
    return(invisible())
  }
  why <- squish(needs[[lacked]])
  switch(
    lacked,
    rows = refuse_needs_rows("This function", why),
    independent = refuse_combination(
      traits$name,
      "this function",
      sentences(why, squish(traits$instead))
    ),
    alike = refuse_combination("This function", "`cluster` or `weights`", why),
    known = refuse_censored("This function", why),
    labels = refuse_combination(
      "This function",
      "an amount",
      paste(
        why,
        "Use certify_metrics(), certify_regions() or certify_intervals()."
      )
    ),
    one_score = refuse(
      "column",
      c(
        "{.arg estimate} must name one column, not one for each label.",
        i = "{why}"
      ),
      why = why
    )
  )
}

#' @param what,why Strings: what cannot take censored rows, and the reason.
#' @noRd
refuse_censored <- function(what, why) {
  refuse(
    "censored",
    c(
      "{what} needs every row's outcome, and some were censored before the
       horizon.",
      i = "{why}",
      i = "Give {.fn event_by} a {.arg follow_up}, which keeps the rows that
           could have been followed so long.",
      x = "Do not drop the censored rows: that biases every metric."
    ),
    what = what,
    why = squish(why)
  )
}

# A censored row's weight is estimated from all the rows, and changes with more.
later_rows_needs <- c(
  known = "Each batch is judged once, as it comes, but the weights that allow
    for censoring would change with every later row. A monitor can wait for a
    row whose horizon has not yet passed: give it a missing status."
)
