#' Read a formula into plain data
#'
#' @param formula The user's argument.
#' @param frame A data frame.
#' @return A list: `truth`, the response's name; `response`, its term; and
#'   `features`, a named list of terms from [freeze_term()].
#' @noRd
read_formula <- function(formula, frame) {
  given <- if (!missing(formula)) {
    tryCatch(formula, error = function(cause) NULL)
  }
  if (!rlang::is_formula(given, lhs = TRUE)) {
    refuse("formula", "{.arg formula} must be a formula, as in {.code y ~ x}.")
  }
  if (rlang::is_call(given[[2]], c("event_by", "amount"))) {
    refuse_combination(
      "A formula",
      say("`{function_name(given[[2]])}()`"),
      "Give a column of labels that are all known. For an event by a horizon,
       keep the rows whose `follow_up` reaches it, as ?event_by explains."
    )
  }
  parsed <- tryCatch(
    stats::terms(formula, data = frame),
    error = function(cause) {
      refuse("formula", "{.arg formula} could not be read.", .parent = cause)
    }
  )
  order <- attr(parsed, "order")
  if (
    length(order) == 0 || any(order > 1) || !is.null(attr(parsed, "offset"))
  ) {
    refuse(
      "formula",
      c(
        "{.arg formula} must list one or more features, joined by {.code +}.",
        i = "Write a product as {.code I(a * b)}."
      )
    )
  }
  variables <- as.list(attr(parsed, "variables"))[-1]
  kept <- c(1, which(rowSums(attr(parsed, "factors")) > 0))
  terms <- lapply(variables[kept], function(expr) {
    freeze_term(rlang::new_quosure(expr, environment(formula)), frame)
  })
  names(terms) <- vapply(variables[kept], code_text, character(1))
  check_formula_columns(terms)
  list(truth = names(terms)[[1]], response = terms[[1]], features = terms[-1])
}

check_formula_columns <- function(terms) {
  check_terms_vary(terms)
  shared <- intersect(term_columns(terms[1]), term_columns(terms[-1]))
  if (length(shared) > 0) {
    refuse(
      "formula",
      "A feature may not use the truth, {.field {shared}}: new rows have none.",
      shared = shared
    )
  }
}

#' @param model A list from [read_formula()].
#' @param also The names of further columns, which may have missing values.
#' @param ... Passed to [read_frame()].
#' @return A source, with the response and each feature as a column.
#' @noRd
read_formula_rows <- function(frame, model, na_rm, also = NULL, ...) {
  response <- rlang::set_names(list(model$response), model$truth)
  read_frame(
    frame,
    NULL,
    na_rm,
    c(response, model$features),
    also,
    list(truth = model$truth),
    ...
  )
}

#' @param source A list from [with_terms()].
#' @param remedy A string that says what to do with a feature of categories.
#' @return A named list of double vectors.
#' @noRd
numeric_features <- function(source, terms, remedy = NULL) {
  Map(
    function(name, term) {
      x <- rows_of(source)[[name]]
      if (is.factor(x) || is.character(x)) {
        if (all(is.na(x))) {
          return(rep(NA_real_, length(x)))
        }
        refuse_categories(x, name, remedy)
      }
      if (is.symbol(term$expr)) {
        x <- conform_column(name, term$types[[1]], rows_of(source))
      }
      if (inherits(x, "difftime")) {
        x <- as.double(x, units = "days")
      }
      check_finite(as.double(x), name, source)
    },
    names(terms),
    terms
  )
}

refuse_categories <- function(x, name, remedy) {
  values <- as_text(unique(x))
  check_encoding(values, name)
  if (!is.null(number_text_cause(values)) || is.null(remedy)) {
    refuse_not_numbers(x, name)
  }
  refuse(
    "features",
    c(
      "{.field {name}} holds categories, which have no order or distance.",
      i = "{remedy}"
    ),
    name = name,
    remedy = remedy
  )
}

check_feature_count <- function(terms, most, job, remedy) {
  if (length(terms) > most) {
    refuse(
      "features",
      c("{job} takes one feature, not {n}.", i = "{remedy}"),
      job = job,
      n = length(terms),
      remedy = remedy
    )
  }
}

any_missing <- function(columns) {
  Reduce(`|`, lapply(columns, find_missing), FALSE)
}

#' @param quo A quosure of a tidyselect expression.
#' @return A named list of terms, one for each chosen column.
#' @noRd
pick_features <- function(quo, frame, truth) {
  names <- pick_columns(quo, frame, "features")
  if (any(truth %in% names)) {
    refuse(
      "region_on_truth",
      c(
        "{.arg features} may not include the truth, {.field {truth}}: new
         rows have none.",
        i = "Leave it out, as in {.code features = !{truth}}."
      ),
      truth = intersect(truth, names)[[1]]
    )
  }
  if (length(names) == 0) {
    refuse("column", "{.arg features} must name at least one column.")
  }
  lapply(rlang::set_names(names), function(name) {
    freeze_term(rlang::quo(!!rlang::sym(name)), frame)
  })
}

# Decimal commas, or a stray word, turn numbers into a great many categories.
check_not_number_text <- function(x, name) {
  values <- as_text(unique(x))
  check_encoding(values, name)
  fractions <- grepl("^ *[-+]?[0-9]*[.,][0-9]+ ?%? *$", values)
  if (is.character(x) && length(values) > 2 && mean(fractions) > 0.5) {
    refuse_not_numbers(x, name)
  }
  words <- values[!is_blank(values) & is.na(parse_numbers(values))]
  stray <- length(words) > 0 && all(is_placeholder(words))
  if (stray && length(values) > length(words) + 2) {
    caution(
      "unknown_label",
      c(
        "{.field {name}} holds numbers and {.val {words}}, so it is read as
         categories.",
        i = "If that means missing, make it {.code NA} and the column numeric."
      ),
      name = name,
      words = words
    )
  }
}

#' @param ranges A named list of ranges.
#' @return A data frame of `size` points along each; the first varies fastest.
#' @noRd
feature_grid <- function(ranges, size) {
  axes <- lapply(ranges, function(x) seq(x[[1]], x[[2]], length.out = size) + 0)
  expand.grid(axes, KEEP.OUT.ATTRS = FALSE)
}
