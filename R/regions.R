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
#' @param ... For `regions()`, logical expressions in the columns of the data;
#'   an unnamed one is named by its code. For `regions_by()`, columns (bare, as
#'   strings, or chosen as in [dplyr::select()]) or named expressions. For
#'   `c()`, sets of regions.
#' @param .drop A flag. `FALSE` also lists the combinations of levels that hold
#'   no row. There may be at most a million regions.
#' @return An object of class `vouch_regions`, for a `regions` argument.
#' @examples
#' regions(young = age < 40, smoker = packs > 0)
#' c(regions(all = TRUE), regions_by(sex, band = cut(age, c(0, 60, Inf))))
#' @export
regions <- function(...) {
  conditions <- name_quosures(rlang::enquos(...))
  new_regions(lapply(seq_along(conditions), function(i) {
    list(kind = "condition", terms = conditions[i])
  }))
}

#' @rdname regions
#' @export
regions_by <- function(..., .drop = TRUE) {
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
  sets <- lapply(Filter(Negate(is.null), list(...)), check_regions)
  new_regions(unlist(lapply(unname(sets), `[[`, "layers"), recursive = FALSE))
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

# A set is a list of layers. A row is in at most one region of each layer, so
# one integer a row describes a layer, and no rows-by-regions matrix is needed.
new_regions <- function(layers) {
  structure(list(layers = layers), class = "vouch_regions")
}

check_regions <- function(regions) {
  if (inherits(regions, "vouch_rule_fit")) {
    layers <- check_fit(regions)$layers
    if (length(layers) == 0) {
      refuse("regions", "The search found no rule, so there is no region.")
    }
    return(new_regions(layers))
  }
  if (!inherits(regions, "vouch_regions")) {
    refuse_argument("regions", "made by regions() or regions_by()", regions)
  }
  regions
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

check_region_names <- function(names) {
  if (anyDuplicated(names)) {
    refuse(
      "regions",
      "{.val {name}} names two regions; give each its own
                       name.",
      name = names[duplicated(names)][[1]]
    )
  }
}

code_text <- function(expr) {
  expr <- rlang::quo_squash(expr)
  if (is.symbol(expr)) rlang::as_string(expr) else deparse1(spell_dates(expr))
}

spell_dates <- function(expr) {
  if (inherits(expr, "Date")) {
    return(call("as.Date", format(expr)))
  }
  if (is.call(expr)) as.call(lapply(expr, spell_dates)) else expr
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
  force_regions(regions)
  groups <- group_columns(data)
  if (!is.null(regions)) {
    check_ungrouped(data, "`regions` is given too")
  } else if (length(groups) > 0) {
    drop <- !isFALSE(attr(attr(data, "groups"), ".drop"))
    regions <- regions_by(!!!groups, .drop = drop)
  } else {
    regions <- regions(all = TRUE)
  }
  if (inherits(regions, "vouch_rule_fit")) {
    check_fresh_rows(check_fit(regions), frame)
  }
  layers <- lapply(check_regions(regions)$layers, function(layer) {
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
      truth = truth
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

layer_terms <- function(layers) {
  unlist(lapply(layers, `[[`, "terms"), recursive = FALSE)
}

layer_columns <- function(layers) {
  term_columns(layer_terms(layers))
}

term_columns <- function(terms) {
  unique(unlist(lapply(terms, function(term) names(term$types))))
}

is_whole_domain <- function(layers) {
  length(layers) == 1 &&
    layers[[1]]$kind == "condition" &&
    isTRUE(layers[[1]]$terms[[1]]$expr)
}
