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
          i = if (rlang::is_call(expr, "Surv")) {
            "For survival times, write {.code event_by(time, status, horizon)}."
          } else {
            "To use a computed value, add it to the data first."
          }
        ),
        arg = arg,
        .parent = cause
      )
    }
  )
}

pick_column <- function(quo, frame, arg, optional = FALSE) {
  if (optional && (rlang::quo_is_null(quo) || rlang::quo_is_missing(quo))) {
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

#' @param roles A named list of quosures, each of a column or of `NULL`.
#' @param needed The names of the roles that must be given.
#' @return A named list of the names of the columns that are given.
#' @noRd
pick_roles <- function(roles, frame, needed = c("truth", "estimate")) {
  columns <- Map(
    function(quo, role) pick_column(quo, frame, role, !role %in% needed),
    roles,
    names(roles)
  )
  named <- unlist(columns[setdiff(names(columns), c("baseline", "proxy"))])
  check_named_once(named[duplicated(named)])
  if (inherits(frame[[columns$counts %||% ""]], "hardhat_importance_weights")) {
    refuse(
      "counts",
      c(
        "{.field {column}} holds importance weights, which are not rows.",
        i = "Give them as {.arg weights}, with {.arg max_weight}."
      ),
      column = columns$counts
    )
  }
  frequent <- inherits(
    frame[[columns$weights %||% ""]],
    "hardhat_frequency_weights"
  )
  if (frequent && is.null(columns$counts)) {
    columns[c("counts", "weights")] <- list(columns$weights, NULL)
  }
  Filter(Negate(is.null), columns)
}

#' @param twice A character vector: the columns that two arguments name.
#' @noRd
check_named_once <- function(twice) {
  if (length(twice) > 0) {
    refuse(
      "column",
      "Column {.field {column}} is named by two arguments; give each its own.",
      column = twice[[1]]
    )
  }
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
  if (is.object(x)) {
    x <- without_class(x, name)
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

without_class <- function(x, name) {
  if (inherits(x, "Surv")) {
    refuse_survival_times(name)
  }
  if (inherits(x, measured_classes)) {
    refuse_measured(x, name)
  }
  if (inherits(x, "haven_labelled")) {
    without_declared_missing(x)
  } else if (inherits(x, c("hardhat_case_weights", "ts", "zoo"))) {
    `attributes<-`(x, list(dim = dim(x)))
  } else if (inherits(x, "integer64")) {
    from_integer64(x)
  } else if (inherits(x, "POSIXlt")) {
    as.POSIXct(x)
  } else if (is.factor(x) && anyNA(levels(x))) {
    factor(x, levels(x), exclude = NA)
  } else if (inherits(x, c("AsIs", "labelled"))) {
    `class<-`(x, setdiff(class(x), c("AsIs", "labelled")))
  } else {
    x
  }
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

# Read from the attributes, since haven's methods may not be loaded.
without_declared_missing <- function(x) {
  values <- as.vector(unclass(x))
  range <- attr(x, "na_range", exact = TRUE)
  declared <- is.na(values) | values %in% attr(x, "na_values", exact = TRUE)
  if (!is.null(range)) {
    declared <- declared | (values >= range[[1]] & values <= range[[2]])
  }
  replace(values, declared, NA)
}

#' @param x A column as the user holds it.
#' @return Its codes, named by their SPSS or Stata labels; or `NULL`.
#' @noRd
value_labels <- function(x) {
  codes <- attr(x, "labels", exact = TRUE)
  if (is.null(names(codes)) || !is.atomic(codes)) {
    return(NULL)
  }
  codes <- rlang::set_names(as.vector(codes), one_spelling(names(codes)))
  codes[!is.na(codes) & !vctrs::vec_duplicate_detect(names(codes))]
}

refuse_survival_times <- function(name) {
  refuse(
    "column",
    c(
      "{.field {name}} holds survival times, a {.cls Surv} object, not labels.",
      i = "Give the truth as {.code event_by({name}, horizon = )}.",
      x = "Do not drop the censored rows: that keeps every early event and only
           some of the rest, and biases every metric."
    ),
    name = name
  )
}

# Past 2^53 a double cannot tell one whole number from the next.
check_exact_ids <- function(ids, name) {
  if (rlang::is_bare_double(ids) && any(abs(ids) >= 2^53 & is.finite(ids))) {
    refuse(
      "column",
      c(
        "{.field {name}} holds ids too long for a number, so different ones may
         have been merged.",
        i = "Read them as text, as with {.code colClasses = \"character\"}."
      ),
      name = name
    )
  }
}
