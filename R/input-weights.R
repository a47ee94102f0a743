#' Read the weights of a shift
#'
#' @param weights A quosure.
#' @return A list: the complete `rows`; each one's `weight`; the bound `most`;
#'   and `beyond`, the share of target rows known to outweigh them all.
#' @noRd
known_weights <- function(frame, columns, weights, most, na_rm) {
  expr <- rlang::quo_get_expr(weights)
  name <- if (rlang::is_string(expr)) expr else code_text(expr)
  if (!name %in% names(frame)) {
    if (rlang::is_string(expr)) {
      refuse_absent_column(name, frame)
    }
    value <- tryCatch(
      rlang::eval_tidy(weights, vctrs::vec_slice(frame, TRUE)),
      error = function(cause) refuse_evaluation(expr, cause)
    )
    if (rlang::is_string(value)) {
      value <- get_column(frame, value)
    }
    if (!NROW(value) %in% c(1, nrow(frame))) {
      refuse("weights", "{.arg weights} must have one value for each row.")
    }
    name <- "(weights)"
    frame[[name]] <- vctrs::vec_recycle(value, nrow(frame))
  }
  used <- c(columns$truth, columns$estimate, name)
  rows <- drop_missing(read_rows(frame, used), used, na_rm)
  weight <- read_numbers(rows, name)
  check_weights(weight, most, rows)
  list(rows = rows, weight = weight, most = most, beyond = 0)
}

check_weights <- function(weight, most, rows) {
  bad <- weight < 0 | weight > most
  if (any(bad)) {
    refuse(
      "weights",
      c(
        "{.arg weights} is negative or above {.arg max_weight}, {most},
         {where}.",
        i = "{.arg max_weight} must bound every weight in the population."
      ),
      most = most,
      where = where_bad(bad, rows)
    )
  }
  if (all(weight == 0)) refuse("weights", "Every weight is 0.")
}

#' Estimate the density ratio by telling target rows from source rows
#' @noRd
estimated_weights <- function(
  frame,
  columns,
  features,
  unlabelled,
  cap,
  na_rm
) {
  terms <- pick_features(features, frame, columns$truth)
  used <- c(columns$truth, columns$estimate, names(terms))
  rows <- drop_missing(read_rows(frame, used), used, na_rm)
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
