is_lazy <- function(data) {
  inherits(data, "tbl_lazy")
}

#' Check a table, and give its columns
#'
#' @param data What the user passed as a table.
#' @param lazy A flag: may it be a database table?
#' @param arg A string, the argument's name.
#' @return A plain data frame; one without rows for a database table.
#' @noRd
check_data <- function(data, lazy = FALSE, arg = "data") {
  if (missing(data)) {
    refuse("argument", "{.arg {arg}} is absent: give a data frame.", arg = arg)
  }
  if (is_lazy(data)) {
    if (!lazy) {
      refuse_needs_rows("This function")
    }
    data <- lazy_frame(data)
  }
  if (!is.data.frame(data)) {
    refuse_argument(arg, "a data frame", data)
  }
  columns <- unclass(data)
  attributes(columns) <- list(names = names(data))
  vctrs::new_data_frame(columns, n = nrow(data))
}

group_columns <- function(data) {
  if (is_lazy(data)) {
    return(dplyr::group_vars(data))
  }
  setdiff(names(attr(data, "groups", exact = TRUE)), ".rows")
}

check_ungrouped <- function(data, why = "this function has no regions") {
  if (length(group_columns(data)) > 0) {
    refuse(
      "grouped",
      c(
        "The data are grouped by {.field {groups}}, and {why}.",
        i = "Groups are never pooled silently: call {.fn dplyr::ungroup} first."
      ),
      groups = group_columns(data),
      why = why
    )
  }
}

#' @param quo A quosure of a tidyselect expression.
#' @param frame A data frame.
#' @param arg A string, the argument's name.
#' @return The names of the chosen columns.
#' @noRd
pick_columns <- function(quo, frame, arg) {
  if (rlang::quo_is_missing(quo)) {
    refuse("argument", "{.arg {arg}} is absent: name its column.", arg = arg)
  }
  expr <- rlang::quo_get_expr(quo)
  if (is.symbol(expr) || rlang::is_string(expr)) {
    name <- rlang::as_string(expr)
    if (name %in% names(frame)) {
      return(name)
    }
    held <- if (is.symbol(expr)) value_of(name, rlang::quo_get_env(quo))
    if (!is.character(held)) {
      refuse_absent_column(name, frame)
    }
    quo <- rlang::quo(tidyselect::all_of(!!unname(held)))
  }
  tryCatch(
    names(tidyselect::eval_select(quo, frame, allow_rename = FALSE)),
    error = function(cause) {
      refuse(
        "column",
        c(
          "{.arg {arg}} must name columns of the data.",
          i = "To use a computed value, add it to the data first."
        ),
        arg = arg,
        .parent = cause
      )
    }
  )
}

pick_column <- function(quo, frame, arg, optional = FALSE) {
  if (optional && rlang::quo_is_null(quo)) {
    return(NULL)
  }
  name <- pick_columns(quo, frame, arg)
  if (length(name) != 1) {
    refuse(
      "column",
      "{.arg {arg}} must name one column, not {n}.",
      arg = arg,
      n = length(name)
    )
  }
  name
}

pick_holdout <- function(frame, truth, estimate, counts = rlang::quo(NULL)) {
  columns <- list(
    truth = pick_column(truth, frame, "truth"),
    estimate = pick_column(estimate, frame, "estimate"),
    counts = pick_column(counts, frame, "counts", optional = TRUE)
  )
  named <- unlist(columns)
  if (anyDuplicated(named)) {
    refuse(
      "column",
      "Column {.field {column}} is named by two arguments; give
                      each its own.",
      column = named[duplicated(named)][[1]]
    )
  }
  columns
}

#' @return The column as a plain vector, a factor, or a date or time.
#' @noRd
get_column <- function(frame, name) {
  at <- which(names(frame) == name)
  if (length(at) == 0) {
    refuse_absent_column(name, frame)
  }
  if (length(at) > 1) {
    refuse(
      "column",
      "{n} columns are named {.field {name}}; rename all but
                      one.",
      n = length(at),
      name = name
    )
  }
  as_plain(frame[[at]], name)
}

as_plain <- function(x, name) {
  if (inherits(x, "haven_labelled")) {
    x <- replace(as.vector(unclass(x)), is.na(x), NA)
  } else if (inherits(x, "integer64")) {
    x <- from_integer64(x)
  } else if (inherits(x, "POSIXlt")) {
    x <- as.POSIXct(x)
  } else if (inherits(x, c("AsIs", "labelled"))) {
    class(x) <- setdiff(class(x), c("AsIs", "labelled"))
  }
  # predict() methods often return a matrix of one column.
  if (is.array(x) && length(x) == nrow(x)) {
    x <- as.vector(x)
  }
  atomic <- typeof(x) %in% c("logical", "integer", "double", "character")
  if (!atomic || is.array(x)) {
    refuse(
      "column",
      c(
        "{.field {name}} must hold one value a row, not
       {.obj_type_friendly {x}}.",
        i = "Take the one column or element that you mean."
      ),
      name = name,
      x = x
    )
  }
  x
}

# Keys too long for a double stay distinct as text.
from_integer64 <- function(x) {
  rlang::check_installed("bit64", "to read 64-bit integers.")
  if (any(abs(x) > 2^53 - 1, na.rm = TRUE)) as.character(x) else as.double(x)
}

#' @return The value of a variable, or `NULL` if there is none.
#' @noRd
value_of <- function(name, env) {
  tryCatch(get0(name, env), error = function(cause) {
    refuse(
      "column",
      c(
        "{.code {name}} could not be evaluated.",
        i = "To pass on a bare column name in your own function, write
             {.code {embraced}}."
      ),
      name = name,
      embraced = paste("{{", name, "}}"),
      .parent = cause
    )
  })
}
