#' What happened to each row, and what a model said of it
#'
#' An outcome gives the roles that metrics are written in, such as `event`,
#' `flag`, `wrong` and `score`. R evaluates them, and [to_sql()] translates
#' them.
#' @param columns A list with the names of its `truth` and its `estimate`;
#'   either may be absent.
#' @param labels A list from [find_labels()].
#' @param roles A named list of expressions in the columns of a source. Where
#'   the rows are in memory, a role may be a vector with a value for each.
#' @param derived A named list of expressions in other roles.
#' @param threshold A number, above which the event is predicted; `NA` if the
#'   predictions are classes; or `NULL` if no label is predicted.
#' @param probability A flag: are its scores probabilities?
#' @param cautions,notes Character vectors for the fit to keep.
#' @param recipe A list from [work_out_roles()], or `NULL`.
#' @noRd
new_outcome <- function(
  columns,
  labels,
  roles = list(),
  derived = list(),
  threshold = NULL,
  probability = TRUE,
  cautions = NULL,
  recipe = NULL,
  notes = NULL
) {
  mget(names(formals()))
}

#' @param ... Roles, by name.
#' @return An outcome like this one, with those in place of any that it has.
#' @noRd
with_roles <- function(outcome, ...) {
  roles <- replace(outcome$roles, ...names(), list(...))
  do.call(new_outcome, replace(outcome, "roles", list(roles)), quote = TRUE)
}

no_labels <- list(
  levels = character(),
  zero_one = FALSE,
  event = NA_integer_,
  unseen = NA_integer_
)

#' @param x An outcome, or a fit.
#' @noRd
has_labels <- function(x) {
  length(x$labels$levels) > 0
}

#' @param x An outcome, a source, a holdout or a fit.
#' @noRd
is_amount <- function(x) {
  inherits(x[["recipe"]]$truth, "vouch_amount")
}

#' @inheritParams is_amount
#' @param model A string: the column that stands for a model's predictions.
#' @return Its list from [find_probabilities()], if it has a probability for
#'   each label.
#' @noRd
chances_of <- function(x, model = x$columns$estimate) {
  Find(
    function(reading) identical(reading$name, model),
    x[["recipe"]]$estimates
  )$chances
}

#' @param x An outcome, or a fit.
#' @return A flag: are its truth and its estimate read as a model's?
#' @noRd
reads_a_model <- function(x) {
  has_labels(x) || is_amount(x)
}

#' An outcome of values alone, such as costs
#' @noRd
no_outcome <- function(roles = list()) {
  new_outcome(list(), no_labels, roles)
}

#' How a fit reads a model's predictions, without the roles of any rows
#' @noRd
saved_outcome <- function(fit) {
  new_outcome(
    fit$columns,
    fit$labels,
    threshold = fit[["threshold"]],
    probability = fit[["probability"]],
    recipe = fit[["recipe"]]
  )
}

#' Set a second outcome beside the first, such as a baseline's or a judge's
#'
#' @return An outcome in which each role of the second has a 2 after its name.
#' @noRd
pair_outcomes <- function(first, second) {
  renamed <- function(roles) {
    rlang::set_names(roles, sprintf("%s2", names(roles)))
  }
  # A role that the two share is worked out once.
  shared <- Filter(
    function(name) identical(first$roles[[name]], second$roles[[name]]),
    rlang::set_names(names(second$roles))
  )
  new_outcome(
    first$columns,
    second$labels,
    c(first$roles, renamed(second$roles[!names(second$roles) %in% shared])),
    c(
      first$derived,
      renamed(c(rlang::syms(shared), lapply(second$derived, second_roles)))
    ),
    first$threshold,
    first$probability,
    unique(c(first$cautions, second$cautions)),
    first$recipe,
    first$notes
  )
}

#' @param expr An expression in roles.
#' @param but The names of the roles to leave as they are.
#' @return The same, in the roles of the second outcome of a pair.
#' @noRd
second_roles <- function(expr, but = NULL) {
  own <- setdiff(all.vars(expr), but)
  replace_names(expr, rlang::set_names(rlang::syms(sprintf("%s2", own)), own))
}

replace_names <- function(expr, values) {
  do.call(substitute, list(expr, values))
}

role_names <- function(outcome) {
  names(c(outcome$roles, outcome$derived))
}

#' @return `expr`, with each derived role written out.
#' @noRd
expand_roles <- function(expr, derived) {
  while (any(all.vars(expr) %in% names(derived))) {
    expr <- replace_names(expr, derived)
  }
  expr
}

#' @param exprs A list of expressions in roles.
#' @return The names of the roles that they rest on, none of them derived.
#' @noRd
base_roles <- function(exprs, derived) {
  all.vars(expand_roles(as.call(c(quote(c), unname(exprs))), derived))
}

#' @param frame A data frame, or a list of columns.
#' @param roles A named list of expressions in them.
#' @return An environment of the roles' values, each worked out when it is first
#'   used.
#' @noRd
role_values <- function(outcome, frame, roles = outcome$roles) {
  values <- new.env(parent = role_functions)
  columns <- list2env(frame[nzchar(names(frame))], parent = role_functions)
  rlang::env_bind_lazy(values, !!!roles, .eval_env = columns)
  rlang::env_bind_lazy(values, !!!outcome$derived, .eval_env = values)
  if ("followed" %in% names(roles) && is.null(roles$by_time)) {
    # Every curve of censoring takes the rows in this order.
    delayedAssign(
      "by_time",
      order(values$followed, method = "radix"),
      assign.env = values
    )
  }
  values
}

# What roles may call beside base R. They match labels as a table spells them.
role_functions <- rlang::new_environment(
  list(
    is_one_of = function(x, values) {
      if (is.factor(x)) {
        return((levels(x) %in% values)[x])
      }
      if (identical(values, TRUE)) {
        return(x)
      }
      if (length(values) == 1) x == values else x %in% values
    },
    pick_of = function(code, ...) cbind(...)[cbind(seq_along(code), code)],
    squares_of = function(...) Reduce(function(a, b) a + b^2, list(...), 0),
    ending_of = function(status, time, near) {
      ending <- as.integer(status)
      ending[which(time > near[[2]])] <- 4L
      at <- which(time >= near[[1]])
      ending[at[ending[at] %in% 3L]] <- 4L
      if (anyNA(time) || !isTRUE(min(status, 1) > 0)) {
        ending[is.na(time) | !status > 0 | is.na(status)] <- NA
      }
      ending
    },
    chance_of = function(x) pmin(pmax(as.double(x), 0), 1),
    likeliest_of = function(labels, ...) {
      new_factor(cpp_label_scores_of(list(...), NULL, FALSE)$top, labels)
    },
    highest_of = function(...) {
      cpp_label_scores_of(list(...), NULL, FALSE)$score
    },
    code_of = function(x, values, codes) {
      found <- cpp_encode(x)
      cpp_recode(found$codes, codes[match(x[found$first], values)])
    }
  ),
  baseenv()
)
