# A truth may be declared by a constructor, in place of a column of labels. Each
# kind supplies these generics.

#' @param truth What its constructor gave.
#' @param table A list from [open_table()].
#' @return The same as plain data, with its expressions frozen.
#' @noRd
freeze_truth <- function(truth, table) {
  UseMethod("freeze_truth")
}

#' Work out a truth's columns
#'
#' @param truth A list from [freeze_truth()].
#' @param counts The name of a column of counts, or `NULL`.
#' @param first A flag: are these the rows of a new fit, which must bear out the
#'   declaration?
#' @return A list: the `table`; the `columns` that play its parts; what it
#'   `lacks`, as in [check_need()]; an expression for the rows that are
#'   `excluded`, if any; and `notes` and `cautions`.
#' @noRd
work_out_truth <- function(truth, table, counts, first) {
  UseMethod("work_out_truth")
}

#' @param columns A named list: the column that plays each part.
#' @return A named list of expressions in the columns, whose sums a fit says of
#'   its rows; or `NULL`.
#' @noRd
truth_sums <- function(truth, columns) {
  UseMethod("truth_sums")
}

#' @param fit A fit with that truth.
#' @return A list of text: the `alert` that says how it was read, and what it
#'   `assumes`; and a list of its `settings`.
#' @noRd
describe_truth <- function(truth, fit) {
  UseMethod("describe_truth")
}

#' @export
truth_sums.default <- function(truth, columns) {
  NULL
}

#' @export
describe_truth.default <- function(truth, fit) {
  NULL
}

#' @export
print.vouch_truth <- function(x, ...) {
  cat("<vouch truth: ", code_text(x$quos[[1]]), ">\n", sep = "")
  invisible(x)
}

#' @param quo A quosure: the user's `truth`.
#' @return What a constructor made of it, or `NULL` if it names a column.
#' @noRd
declared_truth <- function(quo, frame) {
  expr <- if (!is.null(quo) && !rlang::quo_is_missing(quo)) {
    rlang::quo_get_expr(quo)
  }
  value <- if (rlang::is_call(expr, c("event_by", "amount"))) {
    rlang::eval_tidy(quo)
  } else if (is.symbol(expr) && !code_text(expr) %in% names(frame)) {
    value_of(code_text(expr), rlang::quo_get_env(quo))
  } else {
    expr
  }
  if (inherits(value, "vouch_truth")) value
}

#' @param quo A quosure of a column, of its name, or of an expression.
#' @return A list from [freeze_term()].
#' @noRd
freeze_column <- function(quo, frame, arg) {
  if (!rlang::quo_is_call(quo) || rlang::quo_is_call(quo, selection_helpers)) {
    quo <- rlang::quo(!!rlang::sym(pick_column(quo, frame, arg)))
  }
  term <- freeze_term(quo, frame)
  check_terms_vary(rlang::set_names(list(term), code_text(quo)))
  term
}

#' @return What [with_table_columns()] takes for a term.
#' @noRd
term_column <- function(term, table) {
  if (is.null(table$db)) {
    term_values(term, new_source(table$frame))
  } else {
    term$expr
  }
}
