#' Read the weights of a shift
#'
#' @param holdout A list from [open_holdout()].
#' @param weights A quosure.
#' @return A list: the `source`, with its weights; `fixed`, a flag: were they
#'   known beforehand?; `beyond`, the share of target rows known to outweigh
#'   them all; and the target rows `dropped`.
#' @noRd
known_weights <- function(holdout, weights, most, na_rm) {
  frame <- holdout$frame
  expr <- rlang::quo_get_expr(weights)
  name <- if (rlang::is_string(expr)) expr else code_text(expr)
  stored <- name %in% names(frame) || rlang::is_string(expr)
  value <- if (stored) {
    get_column(frame, name)
  } else {
    evaluate_weights(weights, frame)
  }
  list(
    source = read_source(with_weights(holdout, name, value, most), na_rm),
    fixed = stored || are_fixed_weights(weights, frame, value),
    beyond = 0,
    dropped = 0
  )
}

with_weights <- function(holdout, name, value, most) {
  with_columns(
    holdout,
    weights = rlang::set_names(list(value), name),
    sampling = replace(holdout$sampling, "max_weight", most)
  )
}

evaluate_weights <- function(weights, frame) {
  value <- tryCatch(
    rlang::eval_tidy(weights, vctrs::vec_slice(frame, TRUE)),
    error = function(cause) refuse_evaluation(weights, cause)
  )
  if (rlang::is_string(value)) {
    value <- get_column(frame, value)
  }
  if (!NROW(value) %in% c(1, nrow(frame))) {
    refuse("weights", "{.arg weights} must have one value for each row.")
  }
  vctrs::vec_recycle(value, nrow(frame))
}

# Weights that were known beforehand are the same in any part of the rows.
are_fixed_weights <- function(weights, frame, value) {
  expr <- rlang::quo_squash(weights)
  if (!any(all.vars(expr) %in% c(names(frame), ".data"))) {
    return(TRUE)
  }
  n <- nrow(frame)
  ends <- c(which.min(unclass(value)), which.max(unclass(value)))
  parts <- c(list(seq(1, n, by = 2), seq_len(ceiling(n / 3))), as.list(ends))
  all(vapply(
    parts,
    function(at) {
      again <- tryCatch(
        suppressWarnings(rlang::eval_tidy(
          weights,
          vctrs::vec_slice(frame, at)
        )),
        error = function(cause) NULL
      )
      isTRUE(all.equal(
        as.double(again),
        as.double(value[at]),
        tolerance = 1e-12
      ))
    },
    NA
  ))
}

#' Estimate the density ratio by telling target rows from source rows
#' @noRd
estimated_weights <- function(holdout, features, unlabelled, cap, na_rm) {
  terms <- pick_features(features, holdout$frame, holdout$columns$truth)
  rows <- read_frame(holdout$frame, unlist(holdout$columns), na_rm, terms)
  target <- check_data(unlabelled, arg = "unlabelled")
  target <- naming_table("unlabelled", read_frame(target, NULL, na_rm, terms))
  x <- unlist(
    lapply(names(terms), function(name) {
      stacked_columns(rows, target, terms[name])
    }),
    recursive = FALSE
  )
  sizes <- c(rows$n, target$n)
  is_target <- rep(c(FALSE, TRUE), sizes)
  odds <- cpp_logistic_scores(x, 2 * is_target - 1, penalty = 1)
  ratio <- exp(pmax(-300, pmin(odds, 300))) * sizes[[1]] / sizes[[2]]
  weight <- pmin(ratio[!is_target], cap %||% Inf)
  # A row that lacks a feature has no weight, and so is dropped again.
  value <- replace(
    rep(NA_real_, nrow(holdout$frame)),
    rows$kept %||% TRUE,
    weight
  )
  weighted <- with_weights(
    holdout,
    "the estimated weights",
    value,
    min(max(ratio), cap)
  )
  list(
    source = read_source(weighted, na_rm),
    dropped = target$dropped$n,
    fixed = FALSE,
    beyond = mean(ratio[is_target] > max(ratio[!is_target]))
  )
}

#' @param term A named list of one term.
#' @return A list of double vectors over the source's rows and then the
#'   target's: the feature, or an indicator for each of its categories.
#' @noRd
stacked_columns <- function(source, target, term) {
  name <- names(term)
  x <- rows_of(source)[[name]]
  if (!is.character(x) && !is.factor(x)) {
    return(list(c(
      numeric_features(source, term)[[1]],
      naming_table("unlabelled", numeric_features(target, term)[[1]])
    )))
  }
  check_not_number_text(x, name)
  text <- c(as_text(x), as_text(rows_of(target)[[name]]))
  values <- sort(unique(text), method = "radix")
  check_encoding(values, name)
  check_spelling(values, name)
  if (length(values) > 200) {
    refuse_size(length(values), 200, paste("categories of", name))
  }
  lapply(values, function(value) as.double(text == value))
}
