#' An event by a horizon
#'
#' Give this as the `truth` of a model that predicts an event within some time,
#' such as a recurrence within five years. `estimate` is the risk of it.
#'
#' @section Censoring:
#' Never drop the rows that were censored early: that keeps every early event
#' and only some of the survivors. vouch takes one of three ways.
#'
#' * If no row is censored before the horizon, the rows are plain.
#' * With `follow_up`, it keeps the rows that could have been followed to the
#'   horizon, and leaves out the others even if they had the event. The rest are
#'   plain, so every function takes them, with its finite-sample guarantee. This
#'   assumes that the date of entry says nothing of the outcome. A `cluster`
#'   must be kept or left out whole.
#' * Otherwise the rows whose outcome is known are weighted to stand for the
#'   censored. Each risk is then Kaplan-Meier's, or Aalen-Johansen's with
#'   competing events, and the limits are `approximate`. This assumes that
#'   censoring says nothing of the outcome within a region; or within its side
#'   of the threshold, for a metric of flags; or within a bin. One with nobody
#'   left at the horizon has no estimate. [vouch-package] lists the
#'   functions that allow it. A database must send each distinct time and score.
#'   With a `cluster`, a metric of some of the rows, such as a sensitivity,
#'   needs `cluster_cap = Inf`.
#'
#' What the rows can show of these assumptions is tested, and a sound sample
#' fails at most once in 1,000 fits. A `follow_up` is refused if the rows that
#' it leaves out fare otherwise than the rest, as they do with the time to death
#' or to last contact. If rows with high or low estimates are censored sooner,
#' the fit warns and trusts nothing; give `censoring = "score"`.
#'
#' A competing event is no event. An event at the horizon counts, and a row that
#' was followed to exactly the horizon is complete. In a table, `n` and `errors`
#' count what was seen.
#'
#' @section tidymodels:
#' An `estimate` or a `baseline` named `.pred_survival` is read as one minus the
#' risk, and so is the list column `.pred` of a censored regression. Its
#' `.eval_time` must hold the horizon, once. A row that lacks its time or its
#' chance is missing. A hazard is refused.
#'
#' @param time The column of times to the event or to the end of follow-up, or
#'   an expression such as `days / 365.25`; or a right-censored `Surv`, as a
#'   column or written inline.
#' @param status The column that says how follow-up ended. Leave it out with a
#'   `Surv`.
#' @param horizon A positive number in the units of `time`, or a `difftime`.
#' @param ... Not used; the arguments after it must be named.
#' @param cause,censored The values of `status` that are the event, and that
#'   mean censored. Any other is a competing event. They are needed unless
#'   `status` is logical or 0/1, with 1 for the event, or is coded as `Surv()`
#'   reads it and given in one. Value labels come before codes. CDISC's `CNSR`
#'   censors on any positive code, so give the status as `CNSR == 0`. Later rows
#'   may hold only the values, levels and labels that the first rows had.
#' @param follow_up A column or an expression: how long each row *could* have
#'   been followed, such as the time from its entry to the end of the study.
#' @param censoring A string. With `"pooled"`, one curve of censoring serves all
#'   the rows of a region. With `"score"` it may depend on the `estimate`, and
#'   each band of the estimates has its own.
#' @return An object for a `truth` argument. `glance()` of the fit gains the
#'   `horizon`, `n_events`, `n_competing`, `n_censored` and `n_followed`.
#' @references
#' Blanche, P., Dartigues, J.-F. and Jacqmin-Gadda, H. (2013). Estimating and
#' comparing time-dependent areas under receiver operating characteristic curves
#' for censored event times with competing risks. *Statistics in Medicine* 32,
#' 5381-5397.
#' @examples
#' set.seed(1)
#' loans <- data.frame(hazard = rgamma(1500, 2, 40))
#' loans$on_book <- runif(1500, 0, 6)
#' default <- rexp(1500, loans$hazard)
#' loans$years <- pmin(default, loans$on_book)
#' loans$defaulted <- default <= loans$on_book
#' loans$risk <- 1 - exp(-2 * loans$hazard)
#'
#' wanted <- requirements(between(oe, 0.8, 1.25), auc)
#' certify_metrics(loans, event_by(years, defaulted, 2), risk, require = wanted)
#' certify_metrics(loans, event_by(years, defaulted, 2, follow_up = on_book),
#'   risk, require = wanted
#' )
#' @examplesIf rlang::is_installed("survival")
#'
#' # A Cox model's risk is one less its curve at the horizon.
#' library(survival)
#' dutch <- transform(rotterdam,
#'   days = ifelse(recur == 1, rtime, dtime), ended = recur | death
#' )
#' model <- coxph(Surv(days, ended) ~ log1p(nodes) + grade, dutch)
#' curves <- survfit(model, gbsg, se.fit = FALSE)
#' cohort <- cbind(gbsg, risk = 1 - c(summary(curves, times = 1826)$surv))
#' certify_metrics(cohort, event_by(rfstime, status, 1826), risk,
#'   require = wanted
#' )
#' @export
event_by <- function(
  time,
  status,
  horizon,
  ...,
  cause = NULL,
  censored = NULL,
  follow_up = NULL,
  censoring = c("pooled", "score")
) {
  local_call()
  check_no_dots(...)
  quos <- list(
    time = rlang::enquo(time),
    status = rlang::enquo(status),
    follow_up = rlang::enquo(follow_up)
  )
  if (missing(horizon)) {
    refuse(
      "argument",
      "{.arg horizon} is absent. Write {.code event_by(time, status, 5)}, or for
       a {.cls Surv}, {.code event_by(surv, horizon = 5)}."
    )
  }
  horizon <- fixed_value(horizon, "horizon")
  check_positive(
    if (inherits(horizon, "difftime")) as.double(horizon) else horizon,
    "horizon"
  )
  codes <- list(cause = cause, censored = censored)
  for (arg in names(Filter(function(x) !is.atomic(x) || anyNA(x), codes))) {
    if (!is.null(codes[[arg]])) {
      refuse_argument(arg, "values of `status`", codes[[arg]])
    }
  }
  structure(
    c(
      without_surv_call(quos),
      list(
        horizon = horizon,
        censoring = check_choice(censoring, c("pooled", "score"))
      ),
      lapply(codes, function(x) if (!is.null(x)) as_text(x))
    ),
    class = c("vouch_event_by", "vouch_truth")
  )
}

#' @export
freeze_truth.vouch_event_by <- function(truth, table) {
  quos <- truth$quos
  frame <- table$frame
  check_names_free(
    names(frame),
    paste0(".vouch_", c("time", "status", "follow_up"))
  )
  surv <- if (is.null(quos$status)) pick_column(quos$time, frame, "time")
  quos$time <- if (is.null(surv)) quos$time
  truth$quos <- NULL
  truth$surv <- surv
  truth$terms <- Map(freeze_column, quos, list(frame), names(quos))
  truth$inputs <- c(surv, term_columns(truth$terms))
  truth$names <- lapply(truth$terms, function(term) code_text(term$expr))
  parts <- follow_up_parts(truth, table)
  # Times are read in these units ever after.
  truth$units <- attr(parts$time, "units")
  if (inherits(truth$horizon, "difftime") && is.null(truth$units)) {
    refuse_argument("horizon", "a number, as the times are", truth$horizon)
  }
  truth$horizon <- in_units(truth$horizon, truth$units)
  truth$labels <- status_labels(truth, frame)
  table <- with_table_columns(table, list(.vouch_status = parts$status))
  settle_codes(
    truth,
    status_values(table, ".vouch_status")$text,
    as_text(levels(table$frame$.vouch_status))
  )
}

in_units <- function(x, units) {
  if (inherits(x, "difftime") && !is.null(units)) {
    as.double(x, units = units)
  } else {
    x
  }
}

#' @return A list for [with_table_columns()]: the `time`, the `status` and any
#'   `follow_up`.
#' @noRd
follow_up_parts <- function(truth, table) {
  parts <- lapply(truth$terms, term_column, table)
  if (is.null(truth$surv)) {
    return(parts)
  }
  surv <- table$frame[[truth$surv]]
  if (is.null(surv)) {
    refuse_absent_column(truth$surv, table$frame)
  }
  if (!inherits(surv, "Surv")) {
    refuse(
      "event_by",
      "{.arg status} is absent, and {.field {name}} is no {.cls Surv}.",
      name = truth$surv
    )
  }
  if (!attr(surv, "type") %in% c("right", "mright")) {
    refuse_surv_type()
  }
  c(list(time = unclass(surv)[, 1], status = surv_status(surv)), parts)
}

#' @export
work_out_truth.vouch_event_by <- function(truth, table, counts, first) {
  horizon <- truth$horizon
  near <- near_horizon(truth)
  labels <- status_labels(truth, table$frame)
  parts <- lapply(follow_up_parts(truth, table), in_units, truth$units)
  table <- with_table_columns(
    table,
    rlang::set_names(parts, paste0(".vouch_", names(parts)))
  )
  for (part in setdiff(names(parts), "status")) {
    check_times(table, part, truth, first)
  }
  seen <- status_values(table, ".vouch_status")
  kinds <- status_endings(truth, seen, labels)
  name <- paste(status_name(truth), "by", horizon_text(truth))
  columns <- list(truth = name, ending = paste(name, "(ending)"))
  table <- with_table_columns(
    table,
    list(
      .vouch_status = call(
        "code_of",
        quote(.vouch_status),
        seen$values,
        c(kinds)
      )
    )
  )
  ending <- bquote(ending_of(.vouch_status, .vouch_time, .(near)))
  if (!is.null(parts$follow_up)) {
    check_follow_up(table, truth)
    ending <- bquote(ifelse(.vouch_follow_up >= .(near[[1]]), .(ending), 0))
  }
  table <- with_table_columns(
    table,
    rlang::set_names(list(ending), columns$ending)
  )
  is <- function(how) call("==", as.symbol(columns$ending), endings[[how]])
  found <- sum_rows(
    table_source(table, counts),
    lapply(rlang::set_names(names(endings)), is)
  )
  check_all_followed(found[["censored"]], truth)
  if (is.null(parts$follow_up) && is.null(table$db)) {
    # Only the check of a follow-up reads it again.
    table$frame$.vouch_status <- NULL
  }
  columns$followed <- if (found[["censored"]] > 0) paste(name, "(time)")
  added <- list(is("event"), bquote(pmin(.vouch_time - .(horizon), 0)))
  list(
    table = with_table_columns(
      table,
      rlang::set_names(added[seq_along(columns[-2])], unlist(columns[-2]))
    ),
    columns = columns,
    lacks = if (found[["censored"]] > 0) "known",
    excluded = if (found[["excluded"]] > 0) is("excluded"),
    notes = if (found[["excluded"]] > 0) {
      say(
        "Left out, since they could not be followed so long:
         {count_of(found[['excluded']], 'row')}."
      )
    },
    cautions = attr(kinds, "cautions")
  )
}

#' @export
truth_sums.vouch_event_by <- function(truth, columns) {
  ending <- as.symbol(columns$ending)
  kinds <- c(
    n_events = "event",
    n_competing = "competing",
    n_censored = "censored",
    n_followed = "followed"
  )
  lapply(kinds, function(x) call("==", ending, endings[[x]]))
}

#' @export
describe_truth.vouch_event_by <- function(truth, fit) {
  counts <- fit$truth_counts
  censored <- counts[["n_censored"]] > 0
  list(
    alert = say(
      "The event is {event}:
         {count_of(counts[[1]], 'event')}, {n[[2]]} competing, {n[[3]]} censored
         sooner, {n[[4]]} still followed.",
      event = if (is.null(fit[["event_name"]])) {
        say("{truth$event} by time {horizon_text(truth)}")
      } else {
        say("{fit$event_name} (by time {horizon_text(truth)})")
      },
      n = format_count(counts)
    ),
    condition = if (is_banded(fit)) {
      "censoring depends on the estimate alone"
    } else if (censored) {
      "censoring says nothing of the outcome"
    } else if (!is.null(truth$terms$follow_up)) {
      "the length of follow-up says nothing of the outcome"
    },
    assumes = if (is_banded(fit)) {
      "Among rows with like estimates, censoring is independent of the outcome."
    } else if (censored) {
      say(
        "Censoring is independent of the outcome within each region; or within
         its side of the threshold, for a metric of flags; or within each bin."
      )
    } else if (!is.null(truth$terms$follow_up)) {
      say(
        "How long a {unit} could be followed says nothing else about it.",
        unit = if (is.null(fit$columns$cluster)) "row" else "cluster"
      )
    },
    settings = c(
      list(time = truth$surv),
      truth$names,
      list(event = truth$event, horizon = horizon_text(truth)),
      truth["censored"],
      if (is_banded(fit)) truth["censoring"]
    )
  )
}
