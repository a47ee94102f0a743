#' Name the regions to certify
#'
#' `regions()` makes one region of each condition; they may overlap.
#' `regions_by()` makes one region of each combination of its variables. Join
#' sets with `c()`. Choose regions without looking at the labels.
#'
#' @details
#' A condition that is `NA` is false. A missing value of a `regions_by()`
#' variable is a group of its own.
#'
#' Whether a row is in a region may depend on that row alone. Values from
#' outside the data, such as `limit` in `age > limit`, are stored in the fit.
#' Summaries such as `median(age)`, `cut(age, 3)` or `ntile()` would move with
#' the data and are refused, as is any use of the truth. You may use:
#'
#' * arithmetic, comparisons, logic, `%in%`, `is.na()`, `ifelse()`, `pmin()`,
#'   `pmax()` and the usual maths functions;
#' * `cut()` and `findInterval()` with fixed breaks, `factor()` and
#'   `interaction()`;
#' * text and date functions such as `grepl()`, `substr()`, `tolower()`,
#'   `paste()`, `as.Date()` and `months()`;
#' * dplyr's `between()`, `if_else()`, `case_when()` and `coalesce()`, and
#'   lubridate's and stringr's simplest accessors;
#' * a function of your own whose body is one expression made of these.
#'
#' For anything else, add a column to the data first.
#'
#' @section One answer anywhere:
#' A fit writes down what R would otherwise take from the batch or the process:
#'
#' * The units of a difference of times. The fit prints the ones that R chose;
#'   `difftime(end, start, units = "hours")` lets you choose.
#' * The time zone of each column and constant, and the names of months and
#'   days.
#' * How a time is spelt as text.
#'
#' Text is read as a date only where the year comes first. Otherwise give a
#' format, as in `as.Date(day, "%d/%m/%Y")`; `as.POSIXct()` always needs one.
#' Text is ordered by code point. Comparing unlike types, such as a date with a
#' number, is an error.
#'
#' SPSS and Stata value labels name the groups, and conditions may use either
#' the labels or the codes. Declared missing values are missing.
#'
#' @param ... For `regions()`, logical expressions in the columns of the data;
#'   an unnamed one is named by its code. For `regions_by()`, columns (bare, as
#'   strings, or chosen as in [dplyr::select()]) or named expressions. For
#'   `c()`, sets of regions.
#' @param .drop A flag. `FALSE` also lists the combinations of levels that hold
#'   no row. There may be at most a million regions.
#' @return An object of class `vouch_regions`, for a `regions` argument.
#' @references
#' Ananthakrishnan, N. (2021). *Identifying Regions of Trusted Predictions*.
#' @examples
#' regions(young = age < 40, smoker = packs > 0)
#' c(regions(all = TRUE), regions_by(sex, band = cut(age, c(0, 60, Inf))))
#' @export
regions <- function(...) {
  local_call()
  conditions <- name_quosures(rlang::enquos(...))
  new_regions(lapply(seq_along(conditions), function(i) {
    list(kind = "condition", terms = conditions[i])
  }))
}

#' @rdname regions
#' @export
regions_by <- function(..., .drop = TRUE) {
  local_call()
  check_flag(.drop)
  variables <- lapply(rlang::enquos(...), function(quo) {
    expr <- rlang::quo_get_expr(quo)
    if (rlang::is_string(expr)) rlang::quo(!!rlang::sym(expr)) else quo
  })
  variables <- name_quosures(variables)
  new_regions(list(list(kind = "groups", terms = variables, drop = .drop)))
}

#' @rdname regions
#' @export
c.vouch_regions <- function(...) {
  local_call()
  sets <- lapply(Filter(Negate(is.null), list(...)), as_layers)
  new_regions(unlist(unname(sets), recursive = FALSE))
}

#' @export
print.vouch_regions <- function(x, ...) {
  cat("<vouch regions>\n")
  for (layer in x$layers) {
    code <- vapply(
      layer$terms,
      function(term) {
        code_text(if (rlang::is_quosure(term)) term else term$expr)
      },
      character(1)
    )
    named <- ifelse(names(code) == code, code, paste(names(code), "=", code))
    cat(
      if (layer$kind == "groups") "* each of: " else "* ",
      toString(named),
      "\n",
      sep = ""
    )
  }
  invisible(x)
}

new_regions <- function(layers) {
  structure(list(layers = layers), class = "vouch_regions")
}

#' @param regions A set of regions, or a fit that stands for one.
#' @return A list of layers.
#' @noRd
as_layers <- function(regions) {
  UseMethod("as_layers")
}

#' @export
as_layers.default <- function(regions) {
  refuse_argument("regions", "made by regions() or regions_by()", regions)
}

#' @export
as_layers.vouch_regions <- function(regions) {
  regions$layers
}

name_quosures <- function(quosures) {
  if (length(quosures) == 0) {
    refuse(
      "regions",
      "Give at least one condition or variable; for the whole
                       domain use {.code regions = NULL}."
    )
  }
  names <- rlang::names2(quosures)
  names[names == ""] <- vapply(quosures[names == ""], code_text, character(1))
  check_region_names(names)
  rlang::set_names(lapply(quosures, identity), names)
}

#' Fix a set of regions for good
#'
#' @param regions The user's argument.
#' @param data The user's table, which may be grouped.
#' @param frame Its columns, from [check_data()].
#' @param truth The name of the truth, which no region may use.
#' @return A list of layers, which is plain data.
#' @noRd
freeze_regions <- function(regions, data, frame, truth) {
  groups <- group_columns(data)
  if (!is.null(regions)) {
    check_ungrouped(data, "`regions` is given too")
  } else if (length(groups) > 0) {
    drop <- !isFALSE(attr(attr(data, "groups"), ".drop"))
    regions <- regions_by(!!!groups, .drop = drop)
  } else {
    regions <- regions(all = TRUE)
  }
  layers <- lapply(as_layers(regions), function(layer) {
    if (layer$kind == "groups") {
      layer$terms <- select_variables(layer$terms, frame)
    }
    layer$terms <- lapply(layer$terms, function(term) {
      if (rlang::is_quosure(term)) freeze_term(term, frame) else term
    })
    if (layer$kind == "groups") {
      check_terms_vary(layer$terms)
    }
    layer
  })
  if (any(truth %in% layer_columns(layers))) {
    refuse(
      "region_on_truth",
      c(
        "A region may not use the truth, {.field {truth}}: new rows have none.",
        i = "For the error among events or non-events, use {.arg metric} in
           {.fn certify_regions}, such as {.code metric = \"false_negative\"}."
      ),
      truth = intersect(truth, layer_columns(layers))
    )
  }
  layers
}

# `regions = sex` is the natural slip, and R would only say "object not found".
force_regions <- function(regions) {
  withCallingHandlers(regions, simpleError = function(cause) {
    refuse(
      "regions",
      "{.arg regions} must be made by {.fn regions} or
      {.fn regions_by}, as in {.code regions_by(sex)}.",
      .parent = cause
    )
  })
}
