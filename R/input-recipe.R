# Some parts are played by columns that must be worked out: a declared truth, or
# an estimate in another form. A fit keeps the recipe, to read later rows by.

#' @param table A list from [open_table()].
#' @param roles A named list of quosures.
#' @param takes A character vector; see [open_holdout()].
#' @return A list: the `table`, with its new columns; the `roles` that are still
#'   the user's own; the `columns` of the others; and the `recipe`, or `NULL`.
#' @noRd
work_out_roles <- function(table, roles, takes) {
  truth <- declared_truth(roles$truth, table$frame)
  recipe <- if (!is.null(truth)) {
    truth <- freeze_truth(truth, table)
    list(
      truth = truth,
      estimates = survival_readings(roles, table$frame, truth$horizon)
    )
  } else if ("chances" %in% takes) {
    chances_recipe(roles, table)
  }
  if (is.null(recipe)) {
    return(list(table = table, roles = roles))
  }
  counts <- pick_column(
    roles$counts %||% rlang::quo(NULL),
    table$frame,
    "counts",
    TRUE
  )
  found <- follow_recipe(recipe, table, counts, takes, first = TRUE)
  c(found, list(roles = roles[setdiff(names(roles), names(found$columns))]))
}

#' @param first A flag, as in [work_out_truth()].
#' @return A list of the `table`, the worked-out `columns` and the `recipe`.
#' @noRd
follow_recipe <- function(recipe, table, counts, takes, first = FALSE) {
  table <- at_horizon(table, recipe$estimates)
  found <- if (!is.null(recipe$truth)) {
    work_out_truth(recipe$truth, table, counts, first)
  }
  for (need in setdiff(found$needs, takes)) {
    refuse_outcome(need)
  }
  table <- work_out_estimates(found$table %||% table, recipe)
  list(
    table = rlang::inject(new_table(
      !!!table[c("data", "frame", "db", "design", "original")],
      recipe = recipe,
      excluded = found$excluded,
      notes = found$notes,
      cautions = found$cautions
    )),
    columns = c(found$columns, lapply(recipe$estimates, `[[`, "name"))
  )
}

#' @return A recipe, if the `estimate` is a probability for each label.
#' @noRd
chances_recipe <- function(roles, table) {
  frame <- table$frame
  absent <- function(quo) rlang::quo_is_missing(quo) || rlang::quo_is_null(quo)
  if (
    absent(roles$estimate) || is.null(pick_probabilities(roles$estimate, frame))
  ) {
    return(NULL)
  }
  truth <- pick_column(roles$truth, frame, "truth")
  chances <- find_probabilities(roles$estimate, frame, truth)
  truth_among(frame[[truth]], truth, chances$labels)
  reading <- list(chances = chances, name = "the likeliest label")
  list(estimates = list(estimate = reading))
}

#' @return A named list of the likeliest label, and of each one's probability.
#' @noRd
chance_values <- function(reading, table) {
  if (!is.null(table$db)) {
    refuse_needs_rows(
      "A probability for each label",
      "The predicted class needs no rows."
    )
  }
  chances <- reading$chances
  each <- label_probabilities(table$frame, chances)
  top <- new_factor(cpp_label_scores_of(each, NULL, FALSE)$top, chances$labels)
  rlang::set_names(c(list(top), each), c(reading$name, chance_columns(chances)))
}

#' @param need A string: "censored" or "amount".
#' @param what A string: what cannot take it.
#' @noRd
refuse_outcome <- function(need, what = "This function") {
  if (need == "amount") {
    refuse_combination(
      what,
      "an amount",
      "Use certify_metrics(), certify_regions() or certify_intervals()."
    )
  }
  refuse(
    "censored",
    c(
      "{what} needs every row's outcome, and some were censored before the
       horizon.",
      i = "Give {.fn event_by} a {.arg follow_up}, which keeps the rows that
           could have been followed so long.",
      x = "Do not drop the censored rows: that biases every metric."
    ),
    what = what
  )
}

#' @return For each model that predicts survival, a list of its `column`, the
#'   `horizon` and the `name` of its risk; or `NULL`.
#' @noRd
survival_readings <- function(roles, frame, horizon) {
  models <- roles[
    names(roles) %in% c("estimate", "baseline") & !is.null(horizon)
  ]
  readings <- Map(
    function(quo, role) {
      column <- pick_column(quo, frame, role, optional = TRUE)
      listed <- !is.null(column) && is.list(frame[[column]])
      if (listed || isTRUE(startsWith(column %||% "", ".pred_survival"))) {
        list(column = column, horizon = horizon, name = paste("1 -", column))
      }
    },
    models,
    names(models)
  )
  readings <- Filter(Negate(is.null), readings)
  if (length(readings) > 0) readings
}

is_horizon <- function(time, horizon) {
  bquote(abs(.(time) - .(horizon)) <= .(1e-8 * horizon))
}

refuse_eval_time <- function(horizon, times) {
  refuse(
    "event_by",
    c(
      "{.field .eval_time} must hold the horizon, {horizon}, once for each
       row.",
      i = "It holds {.val {times}}. Predict at the horizon."
    ),
    horizon = horizon,
    times = utils::head(times, 8)
  )
}

#' @return The rows of a table that predict at the horizon, if it has a row for
#'   each of several times.
#' @noRd
at_horizon <- function(table, readings) {
  horizon <- unlist(lapply(readings, `[[`, "horizon"))[1]
  if (is.null(horizon) || !".eval_time" %in% names(table$frame)) {
    return(table)
  }
  times <- distinct_values(table_source(table), ".eval_time")[[1]]
  if (
    length(times) > 0 && !any(eval(is_horizon(times, horizon)), na.rm = TRUE)
  ) {
    refuse_eval_time(horizon, times)
  }
  filter_table(table, is_horizon(quote(.eval_time), horizon))
}

#' @return The table, with the estimates of a recipe worked out.
#' @noRd
work_out_estimates <- function(table, recipe) {
  for (reading in recipe$estimates) {
    table <- with_table_columns(table, estimate_values(reading, table))
  }
  table
}

#' @return A named list for [with_table_columns()].
#' @noRd
estimate_values <- function(reading, table) {
  if (is.null(reading$chances)) {
    rlang::set_names(list(risk_of(reading, table$frame)), reading$name)
  } else {
    chance_values(reading, table)
  }
}

#' @return What [with_table_columns()] takes for one less a chance of survival.
#' @noRd
risk_of <- function(reading, frame) {
  x <- frame[[reading$column]]
  if (!is.list(x)) {
    read_probabilities(new_source(frame), reading$column)
    risk <- call("-", 1, as.symbol(reading$column))
    timely <- is_horizon(quote(.eval_time), reading$horizon)
    timed <- ".eval_time" %in% names(frame)
    return(if (timed) call("ifelse", timely, risk, NA) else risk)
  }
  time <- lapply(x, `[[`, ".eval_time")
  survival <- unlist(lapply(x, `[[`, ".pred_survival"))
  at <- which(eval(is_horizon(unlist(time), reading$horizon)))
  row <- rep(seq_along(x), lengths(time))[at]
  if (!identical(row, unname(which(lengths(x) > 0)))) {
    refuse_eval_time(reading$horizon, time[[1]])
  }
  replace(rep(NA_real_, length(x)), row, 1 - survival[at])
}

#' The rows that `predict()` is given
#'
#' @param fit The fit, if its estimate may need working out.
#' @noRd
new_data_source <- function(new_data, fit = NULL) {
  if (!missing(new_data) && is_lazy(new_data)) {
    refuse_needs_rows(
      "predict()",
      "For most fits, augment() scores in the database."
    )
  }
  table <- open_table(new_data, NULL, "new_data")
  new_source(work_out_estimates(table, fit[["recipe"]])$frame)
}
