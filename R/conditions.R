# Holds the frame of the public function that is running.
running <- new.env(parent = emptyenv())

#' Make the calling function the one that refusals name, until it returns
#'
#' Every public function starts with this, so the innermost one is named.
#' @param call The environment of a public function.
#' @noRd
local_call <- function(call = rlang::caller_env()) {
  rlang::local_bindings(call = call, .env = running, .frame = call)
}

#' Signal a classed error
#'
#' Users' text goes in `...` and is never pasted into `message`, so that cli
#' does not read it as markup.
#' @param .kind A string that ends the condition's class.
#' @param .message A character vector of cli templates.
#' @param ... The named values that the templates use.
#' @param .parent A condition that caused this one, or `NULL`.
#' @noRd
refuse <- function(.kind, .message, ..., .parent = NULL) {
  cli::cli_abort(
    .message,
    class = c(paste0("vouch_error_", .kind), "vouch_error"),
    call = running$call,
    parent = .parent,
    .envir = list2env(list(...), parent = baseenv()),
    .frame = parent.frame()
  )
}

#' Signal a classed warning
#'
#' @inheritParams refuse
#' @return Its text as one string named by its kind, for a fit to keep.
#' @noRd
caution <- function(.kind, .message, ...) {
  values <- list2env(list(...), parent = baseenv())
  cli::cli_warn(
    .message,
    class = c(paste0("vouch_warning_", .kind), "vouch_warning"),
    .envir = values
  )
  lines <- vapply(.message, cli::format_inline, "", .envir = values)
  text <- gsub("\\s+", " ", cli::ansi_strip(paste(lines, collapse = " ")))
  invisible(rlang::set_names(text, .kind))
}

refuse_argument <- function(arg, needs, value, hint = NULL) {
  simple <- is.atomic(value) &&
    !inherits(value, "difftime") &&
    length(value) %in% 1:6
  refuse(
    "argument",
    c(
      if (simple) {
        "{.arg {arg}} must be {needs}, not {.val {value}}."
      } else {
        "{.arg {arg}} must be {needs}, not {.obj_type_friendly {value}}."
      },
      i = if (!is.null(hint)) "{hint}"
    ),
    arg = arg,
    needs = needs,
    value = value,
    hint = hint
  )
}

# Numbers whose class holds their unit. Read as plain ones, metres would be set
# against kilometres, and five years would be no seconds.
measured_classes <- c("units", "mixed_units", "Period", "Duration", "Interval")

#' @param name A string: the column or the argument that holds `x`.
#' @noRd
refuse_measured <- function(x, name, kind = "column") {
  refuse(
    kind,
    c(
      "{.field {name}} is of class {.cls {class}}, which vouch cannot read as
       plain numbers.",
      i = "Give plain numbers, all in one unit, as with {.code {how}}."
    ),
    name = name,
    class = class(x)[[1]],
    how = if (isS4(x)) "as.numeric(x, \"days\")" else "as.numeric(x)"
  )
}

refuse_absent_column <- function(column, data) {
  plain <- function(name) gsub("[ ._]", "", tolower(name))
  near <- names(data)[plain(names(data)) == plain(column)]
  refuse(
    "column",
    c(
      "Column {.field {column}} is not in the data.",
      i = "The columns are {.val {present}}.",
      i = if (any(grepl("[;\t]|\\..*\\.", names(data))) && ncol(data) <= 2) {
        "A file with semicolons or tabs needs {.fn read.csv2} or {.arg sep}."
      } else if (".predictions" %in% names(data)) {
        "For a result of tidymodels, call {.fn collect_predictions} first."
      } else if (length(near) > 0) {
        "Did you mean {.field {near[[1]]}}?"
      } else {
        "Check its spelling, and that the header was read from the right line."
      }
    ),
    column = column,
    near = near,
    present = cli::cli_vec(names(data), list("vec-trunc" = 12))
  )
}

refuse_moving_region <- function(code) {
  refuse(
    "moving_region",
    c(
      "{.code {code}} may depend on the other rows, so it could move with the
     data.",
      i = "Fix the value first, as in {.code limit <- median(train$age)} and
         {.code age > limit}, or give {.fn cut} its breaks.",
      i = "If it looks at one row at a time, add it to the data as a column."
    ),
    code = code
  )
}

refuse_size <- function(asked, limit, what, hint = NULL) {
  refuse(
    "limit",
    c(
      "This asks for {asked} {what}; the limit is {limit}.",
      i = hint %||% "Use fewer or coarser ones."
    ),
    asked = format_count(asked),
    limit = format_count(limit),
    what = what
  )
}

refuse_needs_rows <- function(what, hint = NULL) {
  refuse(
    "needs_rows",
    c(
      "{what} needs the rows themselves, and this is a database table.",
      i = "Call {.fn dplyr::collect} on it first, if it fits in memory.",
      i = hint
    ),
    what = what
  )
}

refuse_damaged <- function(parent = NULL) {
  refuse(
    "damaged_fit",
    c(
      "This fit is damaged: a part of it is missing or has been changed.",
      i = "Read it again from a good copy, or fit it again."
    ),
    .parent = parent
  )
}

#' @param what,with Strings: two choices that are not offered together.
#' @param remedy A string.
#' @noRd
refuse_combination <- function(what, with, remedy) {
  refuse(
    "combination",
    c("{what} cannot be used with {with}.", i = "{remedy}"),
    what = what,
    with = with,
    remedy = remedy
  )
}

#' Say which of two tables a refusal is about
#' @noRd
naming_table <- function(arg, code) {
  withCallingHandlers(code, vouch_error = function(cause) {
    refuse(
      sub("vouch_error_", "", class(cause)[[1]]),
      "{.arg {arg}} cannot be used.",
      arg = arg,
      .parent = cause
    )
  })
}

refuse_evaluation <- function(expr, cause) {
  refuse(
    "regions",
    "{.code {code}} could not be evaluated.",
    code = code_text(expr),
    .parent = cause
  )
}
