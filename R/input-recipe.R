# Some parts are played by columns that must be worked out: a declared truth, or
# an estimate in another form. A fit keeps the recipe, to read later rows by.

#' @param table A list from [open_table()].
#' @param roles A named list of quosures.
#' @param needs A verb's needs; see [check_need()].

#' @return A list: the `table`, with its new columns; the `roles` that are still
#'   the user's own; the `columns` of the others; and the `recipe`, or `NULL`.
#' @noRd
work_out_roles <- function(table, roles, needs) {
  if (
    "one_score" %in% names(needs) && has_chances(roles$estimate, table$frame)
  ) {
    check_need(needs, "one_score")
  }
  truth <- declared_truth(roles$truth, table$frame)
  recipe <- if (!is.null(truth)) {
    truth <- freeze_truth(truth, table)
    list(
      truth = truth,
      estimates = survival_readings(roles, table$frame, truth$horizon) %||%
        quantile_readings(roles, table$frame)
    )
  } else {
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
  found <- follow_recipe(recipe, table, counts, needs, first = TRUE)
  c(found, list(roles = roles[setdiff(names(roles), names(found$columns))]))
}

#' @param first A flag, as in [work_out_truth()].
#' @param labelled A flag: is the truth to be worked out?
#' @return A list of the `table`, the worked-out `columns` and the `recipe`.
#' @noRd
follow_recipe <- function(
  recipe,
  table,
  counts,
  needs,
  first = FALSE,
  labelled = TRUE
) {
  table <- at_horizon(table, recipe)
  found <- if (!is.null(recipe$truth) && labelled) {
    work_out_truth(recipe$truth, table, counts, first)
  }
  check_need(needs, found$lacks)
  table <- work_out_estimates(found$table %||% table, recipe)
  list(
    table = rlang::inject(new_table(
      !!!table[c("data", "frame", "db", "original")],
      recipe = recipe,
      excluded = found$excluded,
      notes = found$notes,
      cautions = found$cautions
    )),
    columns = c(found$columns, lapply(recipe$estimates, `[[`, "name"))
  )
}

#' @return A recipe, if a model gives a probability for each label.
#' @noRd
chances_recipe <- function(roles, table) {
  models <- Filter(
    function(quo) has_chances(quo, table$frame),
    roles[intersect(c("estimate", "baseline"), names(roles))]
  )
  if (length(models) == 0) {
    return(NULL)
  }
  truth <- pick_column(
    roles$truth,
    table$frame,
    "truth",
    rlang::quo_is_null(roles$truth)
  )
  readings <- Map(
    function(quo, whose) {
      chances <- find_probabilities(quo, table, truth)
      if (!is.null(truth)) {
        truth_codes(table, truth, chances$labels)
      }
      chances$whose <- if (whose == "baseline") "the baseline"
      list(
        chances = chances,
        name = paste(chances$whose %||% "the", "likeliest label")
      )
    },
    models,
    names(models)
  )
  if (!is.null(roles$confidence) && rlang::quo_is_null(roles$confidence)) {
    readings$confidence <- list(
      chances = readings$estimate$chances,
      name = "the highest probability",
      highest = TRUE
    )
  }
  list(estimates = readings)
}

#' @return A named list of the likeliest label, and of each one's probability;
#'   or of just the `highest`, if that is what is read.
#' @noRd
likeliest_values <- function(reading, table) {
  chances <- reading$chances
  each <- chance_values(chances, table)
  top <- top_values(chances, each)
  if (isTRUE(reading$highest)) {
    return(rlang::set_names(top["highest"], reading$name))
  }
  rlang::set_names(
    c(top["likeliest"], each),
    c(reading$name, chance_columns(chances))
  )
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
  if (!is.null(reading$chances)) {
    return(likeliest_values(reading, table))
  }
  read <- if (is.null(reading$quantile)) risk_of else quantile_of
  rlang::set_names(list(read(reading, table)), reading$name)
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
  table <- with_inputs_restored(
    open_table(new_data, "new_data", lazy = FALSE),
    fit[["aside"]]
  )
  new_source(work_out_estimates(table, fit[["recipe"]])$frame)
}
