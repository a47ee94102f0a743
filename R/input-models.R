# Reads several models on the same rows, for rank_models().

#' @param given A list from [shared_arguments()].
#' @param models A quosure that selects columns.
#' @return A list of `given` and its open `table`; the models' `columns` and
#'   `names`; the flags `scored`, if there is no truth, and `stacked`, if they
#'   were workflows' rows; and any `judges`' columns.
#' @noRd
open_models <- function(given, models) {
  table <- open_table(given$data, "data")
  columns <- pick_columns(models, table$frame, "models")
  names <- columns
  stacked <- is_long(table$frame, columns)
  if (stacked) {
    wide <- spread_workflows(table, columns)
    given$data <- wide$data
    table <- open_table(wide$data, "data")
    columns <- wide$columns
    names <- wide$names
  }
  check_model_columns(columns)
  truth <- given$roles$truth
  scored <- rlang::quo_is_missing(truth) || rlang::quo_is_null(truth)
  if (scored) {
    given$roles$truth <- rlang::quo(NULL)
  }
  proxy <- given$roles$proxy
  given$roles$proxy <- NULL
  list(
    given = given,
    table = table,
    columns = columns,
    names = names,
    scored = scored,
    stacked = stacked,
    judges = if (identical(given$kind, "judge")) {
      pick_judges(proxy, table$frame, columns, scored)
    }
  )
}

check_model_columns <- function(columns) {
  if (length(columns) < 2) {
    refuse(
      "column",
      c(
        "{.arg models} must name two or more columns, not {n}.",
        i = "Give each model a column, with a row for each case. For one model,
             use {.fn certify_metrics}."
      ),
      n = length(columns)
    )
  }
  if (any(startsWith(columns, ".pred_survival"))) {
    refuse(
      "column",
      c(
        "{.arg models} names chances of survival.",
        i = "Give each model's risk: one less its chance at the horizon."
      )
    )
  }
}

#' @param proxy A quosure that selects columns.
#' @noRd
pick_judges <- function(proxy, frame, columns, scored) {
  if (!scored) {
    refuse_combination(
      "A judge",
      "`truth`",
      "Give each model's score in `models`, and the judge's in `proxy`."
    )
  }
  judges <- pick_columns(proxy, frame, "proxy")
  if (length(judges) != length(columns) || any(judges %in% columns)) {
    refuse(
      "column",
      "{.arg proxy} must name a judge's own column for each of the {n} models,
       in their order.",
      n = length(columns)
    )
  }
  judges
}

workflow_columns <- c("wflow_id", ".config")

is_long <- function(frame, columns) {
  ".row" %in%
    names(frame) &&
    any(workflow_columns %in% names(frame)) &&
    (length(columns) == 1 || anyDuplicated(frame$.row) > 0)
}

#' Give each of tidymodels' workflows a column
#'
#' @param table A list from [open_table()].
#' @param column A string: the column of predictions.
#' @return A list of the `data`, with a row for each `.row` and the columns that
#'   the models agree on; and of the models' `columns` and `names`.
#' @noRd
spread_workflows <- function(table, column) {
  if (!is.null(table$db) || is_survey(table$data)) {
    refuse_needs_rows(
      "Matching the workflows' rows",
      "Or give each model a column."
    )
  }
  if (length(column) != 1) {
    refuse(
      "column",
      "These workflows' rows are stacked, so {.arg models} must name their one
       column of predictions, such as {.field .pred_class}."
    )
  }
  frame <- table$frame
  keys <- frame[intersect(workflow_columns, names(frame))]
  model <- vctrs::vec_group_loc(keys)
  row <- vctrs::vec_group_id(get_column(frame, ".row"))
  if (vctrs::vec_duplicate_any(vctrs::data_frame(keys, row = row))) {
    refuse(
      "column",
      c(
        "A model predicts some value of {.field .row} more than once.",
        i = "Give the predictions for one validation set. For survival, keep
             one {.field .eval_time}."
      )
    )
  }
  names <- as.character(model$key[[1]])
  tuned <- vctrs::vec_duplicate_detect(names)
  names[tuned] <- do.call(paste, unname(model$key))[tuned]
  first <- which(!duplicated(row))
  data <- vctrs::vec_slice(table$data, first)
  agreed <- vapply(
    frame,
    function(x) all(vctrs::vec_equal(x, vctrs::vec_slice(x, first[row]), TRUE)),
    NA
  )
  data <- data[agreed & names(frame) != column]
  # The column's own name says which label its probabilities are of.
  columns <- c(column, paste0(names, ":", column)[-1])
  data[columns] <- lapply(model$loc, function(at) {
    vctrs::vec_slice(frame[[column]], at[match(seq_along(first), row[at])])
  })
  list(data = data, columns = columns, names = names)
}

#' @param column A string: the workflows' column of predictions.
#' @return The holdout, as out-of-fold rows unless it shows its resamples.
#' @noRd
as_workflows_holdout <- function(holdout, column) {
  if (column %in% layer_columns(holdout$layers)) {
    refuse(
      "regions",
      "{.field {column}} differs between the workflows, so it cannot make their
       regions.",
      column = column
    )
  }
  if (!"id" %in% names(holdout$frame)) {
    holdout$sampling$out_of_fold <- TRUE
    holdout$notes <- c(
      holdout$notes,
      say(
        "These predictions may be those of a cross-validation. To show that they
         are of one validation set, collect them with summarize = FALSE."
      )
    )
  }
  holdout
}

#' @param field A list from [open_models()].
#' @param metric,require The user's arguments, or `NULL`.
#' @param scoring A list of the user's `range` and `better`, or of `NULL`.
#' @return For each model, a list of specs from [freeze_specs()]. The first
#'   ranks the models, and has any target of a requirement on the same metric.
#' @noRd
ranking_specs <- function(field, metric, require, scoring) {
  frame <- field$table$frame
  ranking <- if (field$scored) {
    score_spec(field, metric, scoring)
  } else if (length(unlist(scoring)) > 0) {
    refuse_combination(
      "`range` or `better`",
      "`truth`",
      "They are for models that are given as scores."
    )
  } else {
    # The accuracy ranks the models just as the error does.
    usual <- intersect("accuracy", spec_names(require))
    as_specs(metric %||% c(usual, usual_metric(field$given))[[1]])
  }
  if (length(ranking) > 1 || is.na(spec_direction(ranking[[1]]))) {
    refuse_argument("metric", "one metric that has a better direction", metric)
  }
  specs <- lapply(
    freeze_specs(c(ranking, require), frame),
    for_first_model,
    field
  )
  ranking <- specs[[1]]
  same <- vapply(specs[-1], is_same_metric, NA, ranking, field$scored)
  at <- 1 + which(same)[1]
  if (!is.na(at)) {
    specs[[1]][c("least", "most")] <- specs[[at]][c("least", "most")]
    specs[[at]] <- NULL
  }
  lapply(seq_along(field$columns), function(k) {
    each <- lapply(specs, for_model, field$columns[c(1, k)], k, frame)
    if (!is.null(field$judges)) {
      each[[1]]$proxy <- freeze_term(
        rlang::quo(!!rlang::sym(field$judges[[k]])),
        frame
      )
    }
    each
  })
}

spec_direction <- function(spec) {
  spec$better %||% known_metrics[[spec$name]]$better
}

#' @inheritParams ranking_specs
#' @return A list of one spec: the mean of the first model's scores.
#' @noRd
score_spec <- function(field, metric, scoring) {
  if (!is.null(metric)) {
    refuse(
      "argument",
      "{.arg metric} needs {.arg truth}. Without it, the models are ranked by
       their mean score."
    )
  }
  logical <- all(vapply(field$table$frame[field$columns], is.logical, NA))
  if (is.null(scoring$range) && !logical) {
    refuse(
      "argument",
      c(
        "With no {.arg truth}, {.arg models} are scores, which need a
         {.arg range}.",
        i = "For right or wrong, write {.code range = c(0, 1)}."
      )
    )
  }
  as_specs(list(
    score = rlang::inject(mean_of(
      !!rlang::sym(field$columns[[1]]),
      scoring$range %||% c(0, 1),
      better = scoring$better %||% "higher"
    ))
  ))
}

#' @return The spec. If it is the user's own, it is now of the first model.
#' @noRd
for_first_model <- function(spec, field) {
  if (is.null(spec$term)) {
    return(spec)
  }
  used <- intersect(field$columns, names(spec$term$types))
  if (length(used) != 1 || !is.null(spec$proxy)) {
    refuse(
      "requirement",
      c(
        "{.code {name}} must use just one of {.arg models}, and no {.arg proxy}
         of its own.",
        i = "Write it for any one model; each of the others then takes its
             place."
      ),
      name = spec$name
    )
  }
  for_model(spec, c(used, field$columns[[1]]), NULL, field$table$frame)
}

#' @param columns Two names: of the model that a spec is of, and of another.
#' @param k That one's number, which sets its role apart; or `NULL`.
#' @return The spec, of the other model.
#' @noRd
for_model <- function(spec, columns, k, frame) {
  if (is.null(spec$term)) {
    return(spec)
  }
  spec <- swap_specs(list(spec), columns[[1]], columns[[2]], frame)[[1]]
  replace(spec, "role", paste0(spec$role, sprintf("%d_", k)))
}

#' @param scored A flag. The mean of scores of 0 to 1 may be called accuracy.
#' @noRd
is_same_metric <- function(spec, ranking, scored) {
  if (!is.null(spec$term)) {
    return(
      identical(spec$term$expr, ranking$term$expr) &&
        identical(spec$range, ranking$range)
    )
  }
  if (!scored) {
    return(is.null(ranking$term) && spec$name == ranking$name)
  }
  share <- identical(ranking$range, c(0, 1)) && ranking$better == "higher"
  if (spec$name != "accuracy" || !share) {
    refuse(
      "requirement",
      c(
        "{.code {name}} needs {.arg truth}.",
        i = "For a target on the scores, write {.fn mean_of} of any one model's
             column."
      ),
      name = spec$name
    )
  }
  TRUE
}

#' @param specs A list from [ranking_specs()].
#' @inheritParams ranking_specs
#' @return `field`, with the `source`, its `layers`, and each model's `specs`
#'   and `outcomes`.
#' @noRd
read_models <- function(field, specs, method, na_rm) {
  given <- as_amount(field$given, wants_amount(specs[[1]]))
  columns <- field$columns
  given$roles$estimate <- if (!field$scored) rlang::quo(!!columns[[1]])
  holdout <- open_holdout(given, method, NULL, table = field$table)
  check_named_once(intersect(unlist(holdout$columns), columns[-1]))
  holdout$columns$models <- columns
  if (field$stacked) {
    holdout <- as_workflows_holdout(holdout, columns[[1]])
  }
  own <- Filter(function(x) !is.null(x$term), unlist(specs[-1], FALSE))
  read <- sharing_threshold(
    read_for_metrics(holdout, c(specs[[1]], own), given$use, na_rm)
  )
  values <- value_roles(spec_terms(c(specs[[1]], own)))
  rivals <- lapply(columns[-1], function(column) {
    read_rival(read, column, given$use, values)
  })
  c(
    field[c("columns", "names", "scored")],
    read[c("source", "layers")],
    list(specs = specs, outcomes = c(list(read$outcome), rivals))
  )
}
