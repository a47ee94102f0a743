# Checks of the times of an event_by(), and of its follow-up.

horizon_text <- function(truth) {
  sentences(format_number(truth$horizon, 7), truth$units)
}

#' @return Two numbers: the least and the most time that is at the horizon.
#' @noRd
near_horizon <- function(truth) {
  truth$horizon * (1 + c(-1, 1) * time_slack)
}

#' @param part A string: "time" or "follow_up".
#' @noRd
check_times <- function(table, part, truth, first) {
  name <- truth$names[[part]] %||% truth$surv
  column <- paste0(".vouch_", part)
  x <- table$frame[[column]]
  if (!is.numeric(x) && !(is.logical(x) && all(is.na(x)))) {
    refuse_not_numbers(x, name, "Give lengths of time, such as `end - start`.")
  }
  source <- table_source(table)
  ends <- column_range(source, column)
  if (ends[[1]] < 0) {
    refuse(
      "event_by",
      c(
        "{.field {name}} is negative {where}.",
        i = "Time runs from when the prediction was made."
      ),
      name = name,
      where = where_bad(x < 0, source)
    )
  }
  if (first && ends[[1]] <= ends[[2]]) {
    check_horizon(truth, part, name, ends)
  }
}

#' @param ends The least and the most of the times.
#' @noRd
check_horizon <- function(truth, part, name, ends) {
  horizon <- truth$horizon
  near <- near_horizon(truth)
  # A horizon in years, against days, is at most 1 / 365 of the longest time.
  early <- part == "time" &&
    (near[[2]] < ends[[1]] || 365 * horizon <= ends[[2]])
  if (early || near[[1]] > ends[[2]]) {
    refuse(
      "event_by",
      c(
        "The horizon is {horizon}, but {.field {name}} runs from {ends[1]} to
         {ends[2]}.",
        i = "Give them in the same units, and a horizon within the follow-up.",
        i = if (early && horizon >= ends[[1]]) {
          "If it is meant to be so short, cap the times with {.fn pmin}."
        }
      ),
      horizon = horizon_text(truth),
      name = name,
      ends = format_number(ends, 6)
    )
  }
}

check_follow_up <- function(table, truth) {
  near <- near_horizon(truth)
  # One that was cut off at the horizon says all that is needed.
  short <- bquote(
    .vouch_follow_up < .vouch_time * .(1 - time_slack) &
      (.vouch_follow_up < .(near[[1]]) | .vouch_follow_up > .(near[[2]]))
  )
  source <- table_source(table)
  rows <- sum_rows(
    source,
    list(
      early = bquote(
        .vouch_time < .(near[[1]]) & .vouch_status != .(endings[["censored"]])
      ),
      longer = bquote(.vouch_follow_up > .vouch_time * .(1 + time_slack)),
      short = short,
      young = bquote(.vouch_follow_up < .(near[[1]])),
      mature = bquote(.vouch_follow_up >= .(near[[1]]))
    )
  )
  if (rows[["young"]] > 0 && rows[["mature"]] == 0) {
    refuse_all_young(truth)
  }
  # The time that was observed would leave out every early event.
  observed <- rows[["early"]] > 0 && rows[["longer"]] == 0
  if (observed || rows[["short"]] > 0) {
    refuse(
      "event_by",
      c(
        if (rows[["short"]] > 0) {
          "{.field {name}} is shorter than the time that was observed, {where}."
        } else {
          "{.field {name}} is never longer than the time that was observed."
        },
        i = "{.arg follow_up} is how long a row could have been followed had it
             no event, such as from its entry to the end of the study. Give it
             in the units of the times, and rounded as they are."
      ),
      name = truth$names$follow_up,
      where = where_bad(eval(short, table$frame), source)
    )
  }
}

refuse_all_young <- function(truth) {
  refuse(
    "event_by",
    c(
      "By {.field {name}}, none of these rows could have been followed to the
       horizon, {horizon}.",
      i = "Give them when they could, and in the units of the first rows."
    ),
    name = truth$names$follow_up,
    horizon = horizon_text(truth)
  )
}

check_all_followed <- function(censored, truth) {
  if (censored > 0 && !is.null(truth$terms$follow_up)) {
    refuse(
      "censored",
      c(
        "{rows} could have been followed to the horizon, but ended censored
         before it.",
        i = "{.arg follow_up} serves where nobody is lost. Leave it out, and the
             limits allow for the censoring."
      ),
      rows = count_of(censored, "row")
    )
  }
}
