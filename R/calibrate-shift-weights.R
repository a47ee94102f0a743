#' Read the weights of a shift
#'
#' @param holdout A list from [open_holdout()].
#' @param weights A quosure.
#' @return A list: the complete `rows`; each one's `weight`; the bound `most`;
#'   the weights' `name`; `fixed`, a flag: were they known beforehand?; and
#'   `beyond`, the share of target rows known to outweigh them all.
#' @noRd
known_weights <- function(holdout, weights, most, na_rm) {
  frame <- holdout$frame
  expr <- rlang::quo_get_expr(weights)
  name <- if (rlang::is_string(expr)) expr else code_text(expr)
  fixed <- TRUE
  if (!name %in% names(frame)) {
    if (rlang::is_string(expr)) {
      refuse_absent_column(name, frame)
    }
    value <- evaluate_weights(weights, frame)
    fixed <- are_fixed_weights(weights, frame, value)
    holdout$frame[[name]] <- value
  }
  holdout$columns$weights <- name
  holdout$sampling$max_weight <- most
  rows <- read_holdout(holdout, NA, na_rm)
  list(
    rows = rows,
    weight = rows$weight,
    most = most,
    name = name,
    fixed = fixed,
    beyond = 0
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
  holdout$columns$features <- names(terms)
  rows <- read_holdout(holdout, NA, na_rm)
  rows$columns$features <- NULL
  target <- check_data(unlabelled, arg = "unlabelled")
  target <- naming_table(
    "unlabelled",
    read_term_rows(target, terms, NULL, na_rm)
  )
  x <- unlist(
    lapply(names(terms), function(name) {
      stacked_columns(rows, target, terms[name])
    }),
    recursive = FALSE
  )
  sizes <- c(row_total(rows), row_total(target))
  is_target <- rep(c(FALSE, TRUE), sizes)
  odds <- cpp_logistic_scores(x, 2 * is_target - 1, penalty = 1)
  ratio <- exp(pmax(-300, pmin(odds, 300))) * sizes[[1]] / sizes[[2]]
  weight <- pmin(ratio[!is_target], cap %||% Inf)
  rows$n_dropped <- rows$n_dropped + target$n_dropped
  list(
    rows = rows,
    weight = weight,
    most = min(max(ratio), cap),
    name = "the estimated weights",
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
  x <- source$frame[[name]]
  if (!is.character(x) && !is.factor(x)) {
    return(list(c(
      numeric_features(source, term)[[1]],
      naming_table("unlabelled", numeric_features(target, term)[[1]])
    )))
  }
  check_not_number_text(x, name)
  text <- c(as_text(x), as_text(target$frame[[name]]))
  values <- sort(unique(text), method = "radix")
  check_encoding(values, name)
  check_spelling(values, name)
  if (length(values) > 200) {
    refuse_size(length(values), 200, paste("categories of", name))
  }
  lapply(values, function(value) as.double(text == value))
}
