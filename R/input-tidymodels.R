# tidymodels' predictions of survival and of quantiles, read as columns of
# numbers.

#' @return For each model that predicts survival, a list of its `column`, the
#'   `horizon`, the `name` of its risk, and whether the table was `timed` by an
#'   `.eval_time`; or `NULL`.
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
        list(
          column = column,
          horizon = horizon,
          name = paste("1 -", column),
          timed = ".eval_time" %in% names(frame)
        )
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

#' @param times A list of vectors.
#' @noRd
check_eval_times <- function(times) {
  text <- Find(function(x) is.factor(x) || is.character(x), times)
  if (!is.null(text)) {
    refuse_not_numbers(text, ".eval_time")
  }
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

#' @param recipe A list from [work_out_roles()].
#' @return The rows of a table that predict at the horizon, if it has a row for
#'   each of several times. One whose time is missing stays, and has no risk.
#' @noRd
at_horizon <- function(table, recipe) {
  horizon <- recipe$truth$horizon
  if (is.null(horizon) || !".eval_time" %in% names(table$frame)) {
    return(table)
  }
  times <- distinct_values(table_source(table), ".eval_time")[[1]]
  check_eval_times(list(times))
  if (is.null(recipe$estimates)) {
    if (sum(!is.na(times)) > 1) {
      refuse_eval_time(horizon, times)
    }
    return(table)
  }
  if (
    length(times) > 0 && !any(eval(is_horizon(times, horizon)), na.rm = TRUE)
  ) {
    refuse_eval_time(horizon, times)
  }
  timely <- is_horizon(quote(.eval_time), horizon)
  filter_table(table, bquote(is.na(.eval_time) | .(timely)))
}

#' @return What [with_table_columns()] takes for one less a chance of survival.
#' @noRd
risk_of <- function(reading, table) {
  frame <- table$frame
  if (!startsWith(reading$column, ".pred_survival") && !is.null(table$db)) {
    refuse_list_in_sql(reading)
  }
  if (is.list(frame[[reading$column]])) {
    return(1 - listed_survival(frame[[reading$column]], reading))
  }
  read_probabilities(new_source(frame), reading$column)
  stated_risk(reading, ".eval_time" %in% names(frame))
}

#' @param timed A flag: does each row say which time its chance is for?
#' @noRd
stated_risk <- function(reading, timed) {
  risk <- call("-", 1, as.symbol(reading$column))
  timely <- is_horizon(quote(.eval_time), reading$horizon)
  if (timed) call("ifelse", timely, risk, NA) else risk
}

refuse_list_in_sql <- function(reading) {
  refuse(
    "needs_rows",
    c(
      "The fit reads {.field {column}}, which holds several values a row, and
       SQL
       cannot.",
      i = "Give each value a column of its own, and fit on those."
    ),
    column = reading$column
  )
}

#' @param x A list with a data frame of predictions for each row.
#' @return A double vector: each row's chance of survival at the horizon, or
#'   `NA` where its own data frame lacks that.
#' @noRd
listed_survival <- function(x, reading) {
  part <- function(name) lapply(x, function(row) if (is.list(row)) row[[name]])
  time <- part(".eval_time")
  check_eval_times(time)
  survival <- part(".pred_survival")
  whole <- lengths(time) > 0 & lengths(time) == lengths(survival)
  if (!any(whole) && any(vapply(x, is.list, NA))) {
    refuse(
      "event_by",
      c(
        "{.field {column}} must hold {.field .eval_time} and
         {.field .pred_survival} for each row.",
        i = "Predict with {.code type = \"survival\"}: a hazard is not a risk."
      ),
      column = reading$column
    )
  }
  row <- rep(which(whole), lengths(time[whole]))
  time <- as.double(unlist(time[whole]))
  at <- which(eval(is_horizon(time, reading$horizon)))
  elsewhere <- setdiff(row, row[c(at, which(is.na(time)))])
  if (anyDuplicated(row[at]) || length(elsewhere) > 0) {
    refuse_eval_time(
      reading$horizon,
      time[row == c(elsewhere, row[at][duplicated(row[at])])[[1]]]
    )
  }
  replace(rep(NA_real_, length(x)), row[at], unlist(survival[whole])[at])
}

check_not_hazard <- function(truth, column) {
  if (
    !is.null(truth$horizon) &&
      isTRUE(startsWith(column %||% "", ".pred_hazard"))
  ) {
    refuse(
      "event_by",
      c(
        "{.field {column}} is a hazard, which is not a risk by the horizon.",
        i = "Give {.field .pred_survival}; or, to use it as a score,
             {.code probability = FALSE}."
      ),
      column = column
    )
  }
}

is_quantiles <- function(x) {
  inherits(x, "quantile_pred")
}

#' @return For each end of an interval that is given as quantiles, a list of its
#'   `column`, the `quantile` that is that end, and its `name`; or `NULL`.
#' @noRd
quantile_readings <- function(roles, frame) {
  readings <- list()
  for (end in intersect(c("lower", "upper"), names(roles))) {
    column <- pick_column(roles[[end]], frame, end, optional = TRUE)
    if (!is.null(column) && is_quantiles(frame[[column]])) {
      levels <- attr(frame[[column]], "quantile_levels")
      level <- range(levels)[[1 + (end == "upper")]]
      name <- say("{column} ({end}, at {format_number(level, 15)})")
      readings[[end]] <- list(column = column, quantile = level, name = name)
    }
  }
  if (length(readings) > 0) readings
}

#' @return A double vector: one of the quantiles of a `quantile_pred`.
#' @noRd
quantile_of <- function(reading, table) {
  if (!is.null(table$db)) {
    refuse_list_in_sql(reading)
  }
  x <- table$frame[[reading$column]]
  levels <- attr(x, "quantile_levels")
  at <- which(abs(levels - reading$quantile) < 1e-8)
  if (length(at) != 1) {
    refuse(
      "column",
      "{.field {column}} must hold the quantile {level}, as it did in fitting.",
      column = reading$column,
      level = reading$quantile
    )
  }
  # hardhat has kept them as a vector for each row, and as one matrix.
  as.double(do.call(rbind, unname(unclass(x)))[, at])
}
