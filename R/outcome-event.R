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
#' A competing event is no event. An event at the horizon counts, and a row that
#' was followed to exactly the horizon is complete. In a table, `n` and `errors`
#' count what was seen.
#'
#' @section tidymodels:
#' An `estimate` or a `baseline` named `.pred_survival` is read as one less it,
#' and so is the list column `.pred` of a censored regression. Its `.eval_time`
#' must hold the horizon, once.
#'
#' @param time The column of times to the event or to the end of follow-up, or
#'   an expression such as `days / 365.25`; or a right-censored `Surv` column.
#' @param status The column that says how follow-up ended. Leave it out with a
#'   `Surv`.
#' @param horizon A positive number in the units of `time`, or a `difftime`.
#' @param ... Not used; the arguments after it must be named.
#' @param cause,censored The values of `status` that are the event, and that
#'   mean censored. Any other is a competing event. They are needed unless
#'   `status` is logical or 0/1, with 1 for the event. For CDISC's `CNSR`, give
#'   `cause = 0, censored = 1`.
#' @param follow_up A column or an expression: how long each row *could* have
#'   been followed, such as the time from its entry to the end of the study.
#' @return An object for a `truth` argument. `glance()` of the fit gains the
#'   `horizon`, `n_events`, `n_competing`, `n_censored` and `n_followed`.
#' @references
#' Blanche, P., Dartigues, J.-F. and Jacqmin-Gadda, H. (2013). Estimating and
#' comparing time-dependent areas under receiver operating characteristic curves
#' for censored event times with competing risks. *Statistics in Medicine* 32,
#' 5381-5397.
#' @examples
#' set.seed(1)
#' loans <- data.frame(hazard = rgamma(3000, 2, 40))
#' loans$on_book <- runif(3000, 0, 6)
#' default <- rexp(3000, loans$hazard)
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
  follow_up = NULL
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
      list(quos = without_surv_call(quos), horizon = horizon),
      lapply(codes, function(x) if (!is.null(x)) as_text(x))
    ),
    class = c("vouch_event_by", "vouch_truth")
  )
}

# Surv(time, status) only joins its two columns.
without_surv_call <- function(quos) {
  if (rlang::quo_is_call(quos$time, "Surv")) {
    parts <- rlang::call_args(quos$time)
    if (length(parts) != 2 || "time2" %in% names(parts)) {
      refuse_surv_type()
    }
    if (identical(names(parts)[[1]], "event")) {
      parts <- rev(parts)
    }
    env <- rlang::quo_get_env(quos$time)
    quos[1:2] <- lapply(parts, rlang::as_quosure, env)
  }
  Filter(function(x) !rlang::quo_is_missing(x) && !rlang::quo_is_null(x), quos)
}

refuse_surv_type <- function() {
  refuse(
    "event_by",
    c(
      "The times must be right-censored, without entry times or intervals.",
      i = "Give one row for each subject, with its time from when the
           prediction was made."
    )
  )
}

#' @export
freeze_truth.vouch_event_by <- function(truth, table) {
  quos <- truth$quos
  frame <- table$frame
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
  status <- if (is.null(surv)) truth$terms$status$types[[1]] else parts$status
  settle_codes(
    truth,
    status_values(with_table_columns(table, list(.status = parts$status))),
    c(attr(status, "labels"), rlang::set_names(as.character(levels(status))))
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
  status <- unclass(surv)[, 2]
  states <- attr(surv, "states")
  if (length(states) > 1) {
    status <- new_factor(as.integer(status) + 1L, c("(censored)", states))
  }
  c(list(time = unclass(surv)[, 1], status = status), parts)
}

#' @param table A table with the column `.status`.
#' @return A list of its distinct `values`, and their `text`.
#' @noRd
status_values <- function(table) {
  values <- distinct_values(table_source(table), ".status")[[1]]
  values <- if (is.factor(values)) as.character(values) else values
  check_encoding(values, "status")
  values <- values[!is_blank(as_text(values))]
  list(values = values, text = as_text(values))
}

#' Settle which values are the event, and which mean censored
#'
#' @param seen A list from [status_values()].
#' @param aliases A vector of the values that it may have, named by their
#'   labels.
#' @return The truth, with `cause` and `censored` as text.
#' @noRd
settle_codes <- function(truth, seen, aliases) {
  aliases <- rlang::set_names(as_text(aliases), rlang::names2(aliases))
  codes <- lapply(truth[c("cause", "censored")], function(x) {
    if (!is.null(x)) as_zero_one(aliases[x] %|% x)
  })
  if ("(censored)" %in% aliases) {
    codes$censored <- "(censored)"
  }
  text <- as_zero_one(seen$text)
  if (all(c(text, unlist(codes)) %in% c("0", "1"))) {
    codes$cause <- codes$cause %||% setdiff(c("1", "0"), codes$censored)[1]
    codes$censored <- codes$censored %||% setdiff(c("0", "1"), codes$cause)
  }
  name <- truth$names$status %||% truth$surv
  check_spelling(c(text, unlist(codes)), name)
  unknown <- !any(codes$cause %in% c(text, aliases)) &&
    !all(text %in% codes$censored)
  unclear <- length(codes$cause) == 0 || length(codes$censored) == 0
  if (unclear || unknown || any(codes$cause %in% codes$censored)) {
    refuse(
      "event_by",
      c(
        "Say which value of {.field {name}} is the event, and which means
         censored.",
        i = "It holds {.val {text}}. Give them as {.arg cause} and
             {.arg censored}; any other is a competing event."
      ),
      name = name,
      text = utils::head(sort(seen$text, method = "radix"), 8)
    )
  }
  meant <- names(aliases)[match(codes$cause, aliases)]
  truth$event <- paste(
    name,
    "=",
    paste(
      meant %|% (seen$text[match(codes$cause, text)] %|% codes$cause),
      collapse = " or "
    )
  )
  utils::modifyList(truth, codes)
}

as_zero_one <- function(text) {
  unname(zero_one[text] %|% text)
}

#' @export
work_out_truth.vouch_event_by <- function(truth, table, counts, first) {
  horizon <- truth$horizon
  parts <- lapply(follow_up_parts(truth, table), in_units, truth$units)
  table <- with_table_columns(
    table,
    rlang::set_names(parts, paste0(".", names(parts)))
  )
  for (part in setdiff(names(parts), "status")) {
    check_times(table, part, truth, first)
  }
  if (!is.null(parts$follow_up)) {
    check_follow_up(table, truth)
  }
  seen <- status_values(table)
  text <- as_zero_one(seen$text)
  kinds <- 2L - text %in% truth$cause + text %in% truth$censored
  name <- sprintf(
    "%s by %s",
    truth$names$status %||% truth$surv,
    horizon_text(truth)
  )
  columns <- list(truth = name, ending = paste(name, "(ending)"))
  table <- with_table_columns(
    table,
    list(.status = call("code_of", quote(.status), seen$values, kinds))
  )
  ending <- bquote(ifelse(
    .status > 0,
    ifelse(
      .time > .(horizon) | (.time == .(horizon) & .status == 3),
      4,
      .status
    ),
    NA
  ))
  if (!is.null(parts$follow_up)) {
    ending <- bquote(ifelse(.follow_up >= .(horizon), .(ending), 0))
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
  columns$followed <- if (found[["censored"]] > 0) paste(name, "(time)")
  added <- list(is("event"), bquote(pmin(.time - .(horizon), 0)))
  list(
    table = with_table_columns(
      table,
      rlang::set_names(added[seq_along(columns[-2])], unlist(columns[-2]))
    ),
    columns = columns,
    needs = if (found[["censored"]] > 0) "censored",
    excluded = if (found[["excluded"]] > 0) is("excluded"),
    notes = if (found[["excluded"]] > 0) {
      say(
        "Left out, since they could not be followed so long:
         {count_of(found[['excluded']], 'row')}."
      )
    },
    cautions = check_competing(seen$text[kinds == 2], any(kinds == 3), truth)
  )
}

horizon_text <- function(truth) {
  sentences(format_number(truth$horizon, 7), truth$units)
}

#' @param part A string: "time" or "follow_up".
#' @noRd
check_times <- function(table, part, truth, first) {
  name <- truth$names[[part]] %||% truth$surv
  column <- paste0(".", part)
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
  # A horizon in years, against days, is at most 1 / 365 of the longest time.
  early <- part == "time" && (horizon < ends[[1]] || 365 * horizon <= ends[[2]])
  if (early || horizon > ends[[2]]) {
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

# The time that was observed would leave out every early event.
check_follow_up <- function(table, truth) {
  rows <- sum_rows(
    table_source(table),
    list(
      early = bquote(.time < .(truth$horizon)),
      longer = quote(.follow_up > .time)
    )
  )
  if (rows[["early"]] > 0 && rows[["longer"]] == 0) {
    refuse(
      "event_by",
      c(
        "{.field {name}} is never longer than the time that was observed.",
        i = "{.arg follow_up} is how long a row could have been followed had it
             no event, such as from its entry to the end of the study."
      ),
      name = truth$names$follow_up
    )
  }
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

#' @param competing A character vector: the values that are competing events.
#' @param any_censored A flag.
#' @return A string from [caution()], if a misnamed value may have made censored
#'   rows into competing events.
#' @noRd
check_competing <- function(competing, any_censored, truth) {
  stray <- competing[is_placeholder(competing) | !any_censored]
  if (length(stray) > 0 && is.null(truth$surv)) {
    caution(
      "competing",
      c(
        "{.val {stray}} in {.field {name}} is taken for a competing event.",
        i = "If it means censored, add it to {.arg censored}; if missing, make
             it {.code NA}."
      ),
      stray = utils::head(stray, 5),
      name = truth$names$status
    )
  }
}

#' @export
count_truth.vouch_event_by <- function(truth, source) {
  ending <- as.symbol(source$columns$ending)
  kinds <- c(
    n_events = "event",
    n_competing = "competing",
    n_censored = "censored",
    n_followed = "followed"
  )
  sum_rows(source, lapply(kinds, function(x) call("==", ending, endings[[x]])))
}

#' @export
describe_truth.vouch_event_by <- function(truth, fit) {
  counts <- fit$truth_counts
  censored <- counts[["n_censored"]] > 0
  list(
    alert = sentences(
      say(
        "The event is {truth$event} by {horizon_text(truth)}:
         {count_of(counts[[1]], 'event')}, {n[[2]]} competing, {n[[3]]} censored
         sooner, {n[[4]]} still followed.",
        n = format_count(counts)
      ),
      if (censored) "Censoring is assumed independent."
    ),
    assumes = if (censored) {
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
      truth["censored"]
    )
  )
}
