# Which values of a status are the event, which mean censored, and which are
# competing events.

#' Take an inline `Surv(time, status)` apart
#'
#' @param quos A list of the quosures of [event_by()].
#' @return A list of those that were given, and the flag `inline`.
#' @noRd
without_surv_call <- function(quos) {
  given <- function(x) !rlang::quo_is_missing(x) && !rlang::quo_is_null(x)
  inline <- rlang::quo_is_call(quos$time, "Surv")
  if (inline) {
    if (given(quos$status)) {
      refuse(
        "argument",
        "{.fn Surv} holds the status, so leave {.arg status} out and name the
         {.arg horizon}."
      )
    }
    parts <- rlang::call_args(match.call(
      function(time, time2, event, type, origin, ...) NULL,
      rlang::quo_get_expr(quos$time)
    ))
    env <- rlang::quo_get_env(quos$time)
    type <- pmatch(eval(parts$type, env) %||% "right", c("right", "mstate"))
    parts$type <- NULL
    paired <- list(c("time", "time2"), c("time", "event"))
    if (is.na(type) || !list(names(parts)) %in% paired) {
      refuse_surv_type()
    }
    quos[1:2] <- lapply(parts, rlang::as_quosure, env)
  }
  list(quos = Filter(given, quos), inline = inline)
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

# The level that stands for censoring in a Surv of several states.
surv_censored <- "(censored)"

#' @param surv A right-censored `Surv`.
#' @return A vector: 0 or 1, or a factor if there are several states.
#' @noRd
surv_status <- function(surv) {
  status <- unclass(surv)[, 2]
  states <- attr(surv, "states")
  if (length(states) > 1) {
    new_factor(as.integer(status) + 1L, c(surv_censored, states))
  } else {
    status
  }
}

#' @param frame A data frame.
#' @return A character vector of the status's codes, named by their labels.
#' @noRd
status_labels <- function(truth, frame) {
  expr <- truth$terms$status$expr
  if (is.symbol(expr)) {
    return(label_aliases(value_labels(frame[[code_text(expr)]])))
  }
  surv <- if (!is.null(truth$surv)) frame[[truth$surv]]
  states <- attr(surv, "states")
  first <- attr(surv, "inputAttributes")$event$levels[1] %||% surv_censored
  if (length(states) == 1) {
    rlang::set_names(c("0", "1"), c(first, states))
  } else if (length(states) > 1) {
    rlang::set_names(surv_censored, first)
  }
}

#' @param column A string: the name of the status in `table`.
#' @return A list of its distinct `values`, and their `text`.
#' @noRd
status_values <- function(table, column) {
  values <- distinct_values(table_source(table), column)[[1]]
  values <- if (is.factor(values)) as.character(values) else values
  check_encoding(values, "status")
  values <- values[!is_blank(as_text(values))]
  list(values = values, text = as_text(values))
}

status_name <- function(truth) {
  truth$names$status %||% truth$surv
}

#' Settle what each value of a status means
#'
#' @param truth A frozen truth, with the status's `labels`.
#' @param seen A character vector: the values that the status holds.
#' @param levels A character vector: its levels, if it is a factor.
#' @return The truth, with `cause`, `censored` and `competing` as text.
#' @noRd
settle_codes <- function(truth, seen, levels) {
  name <- status_name(truth)
  text <- as_zero_one(seen)
  possible <- unique(as_zero_one(c(seen, truth$labels, levels)))
  named <- lapply(truth[c("cause", "censored")], function(x) {
    if (!is.null(x)) as_zero_one(c(truth$labels, character())[x] %|% x)
  })
  codes <- with_usual_codes(named, text, levels, truth$inline)
  check_spelling(c(text, unlist(codes)), name)
  # A code that is absent may be the misspelling of one that is not named.
  absent <- setdiff(unlist(named), possible)
  misspelt <- length(absent) > 0 && !all(text %in% unlist(codes))
  unclear <- length(codes$cause) == 0 || is.null(codes$censored)
  if (unclear || misspelt || any(codes$cause %in% codes$censored)) {
    refuse_codes(name, seen, absent[misspelt])
  }
  meant <- names(truth$labels)[match(codes$cause, truth$labels)] %||% NA
  meant <- ifelse(is.na(meant), seen[match(codes$cause, text)], meant)
  truth[names(codes)] <- codes
  truth$competing <- setdiff(possible, unlist(codes))
  truth$event <- paste(
    name,
    "=",
    paste(ifelse(is.na(meant), codes$cause, meant), collapse = " or ")
  )
  check_cdisc_codes(truth, text)
  if (is.null(unlist(named))) {
    check_inline_levels(truth, levels)
    check_labelled_codes(truth)
  }
  truth
}

#' @param codes A list of the `cause` and the `censored` that were named.
#' @param text A character vector: the values that the status holds.
#' @param inline A flag: was the status given in a call to `Surv()`?
#' @return `codes`, with what the status's own form says of them.
#' @noRd
with_usual_codes <- function(codes, text, levels, inline) {
  if (surv_censored %in% levels) {
    codes$censored <- union(surv_censored, codes$censored)
  }
  # Surv() reads a factor's first level as censored, and 2 beside 1 as an event.
  usual <- if (inline && length(levels) > 0) {
    as_zero_one(levels)
  } else if (inline && "2" %in% text) {
    c("1", "2")
  } else {
    c("0", "1")
  }
  if (all(c(text, unlist(codes)) %in% usual)) {
    if (length(usual) == 2) {
      codes$cause <- codes$cause %||% setdiff(rev(usual), codes$censored)[1]
    }
    codes$censored <- codes$censored %||% setdiff(usual[1:2], codes$cause)[1]
  }
  lapply(codes, function(x) x[!is.na(x)])
}

#' @param seen,absent Character vectors: the values that the status holds, and
#'   those that were named in vain.
#' @noRd
refuse_codes <- function(name, seen, absent) {
  refuse(
    "event_by",
    c(
      "Say which value of {.field {name}} is the event, and which means
       censored.",
      x = if (length(absent) > 0) "It never holds {.val {absent}}.",
      i = "It holds {.val {seen}}. Give them as {.arg cause} and
           {.arg censored}; any other is a competing event.",
      i = if (length(absent) > 0) {
        "If the spelling is right, make it a factor with every level; or, if no
         row is censored, give {.code censored = character()}."
      }
    ),
    name = name,
    absent = absent,
    seen = utils::head(sort(seen, method = "radix"), 8)
  )
}

as_zero_one <- function(text) {
  unname(zero_one[text] %|% text)
}

#' @return A flag: is this CDISC's status, read otherwise than CDISC defines it?
#' @noRd
misreads_cdisc <- function(truth, seen) {
  toupper(status_name(truth)) == "CNSR" &&
    !anyNA(parse_numbers(seen)) &&
    (!identical(truth$cause, "0") || !all(seen %in% c("0", truth$censored)))
}

check_cdisc_codes <- function(truth, seen) {
  if (misreads_cdisc(truth, seen)) {
    refuse(
      "event_by",
      c(
        "In CDISC's {.field {name}}, 0 is the event and every positive code
         means censored.",
        i = "Give the status as {.code {name} == 0}, without {.arg cause} and
             {.arg censored}. If its codes mean something else, rename it."
      ),
      name = status_name(truth)
    )
  }
}

#' What a label says of its rows
#'
#' @param labels A character vector.
#' @return A number for each: 1 for an event, -1 for none, and else 0.
#' @noRd
label_sense <- function(labels) {
  says <- function(words) {
    grepl(sprintf("(^|[^a-z])(%s)", words), tolower(labels), perl = TRUE)
  }
  negated <- says("(no|non|none|not|never|without|free)($|[^a-z])|false")
  none <- says("censor|alive|living|surviv|lost|ongoing|current|active")
  event <- says(
    "yes|true|event|dead|death|died|deceased|relaps|recur|progress|fail|default"
  )
  ifelse(none, 2 * negated - 1, ifelse(negated, -1, event))
}

#' @return A number: positive if a status's labels bear out that its `cause` is
#'   the event, negative if they deny it, and 0 if they are not understood.
#' @noRd
labels_lean <- function(truth) {
  labels <- truth$labels[
    as_zero_one(names(truth$labels) %||% "") != truth$labels
  ]
  sense <- function(codes) sum(label_sense(names(labels)[labels %in% codes]))
  if (!any(labels %in% c(truth$cause, truth$censored))) {
    return(1)
  }
  sense(truth$cause) - sense(truth$censored)
}

# With no `cause`, the codes decide, unless their labels say otherwise.
check_labelled_codes <- function(truth) {
  lean <- labels_lean(truth)
  if (lean <= 0) {
    (if (lean < 0) refuse else caution)(
      "event_by",
      c(
        "Code {code} of {.field {name}} would be the event, and its labels are
         {.val {labels}}.",
        i = "Name the event's label as {.arg cause}."
      ),
      code = truth$cause,
      name = status_name(truth),
      labels = paste(truth$labels, "=", names(truth$labels))
    )
  }
}

# Surv() takes a factor's first level for censored, whatever it says.
check_inline_levels <- function(truth, levels) {
  sense <- function(x) sum(label_sense(x) + (x == "1") - (x == "0"))
  if (length(levels) > 0 && sense(truth$cause) < sense(truth$censored)) {
    refuse_codes(status_name(truth), levels, NULL)
  }
}

#' How each value of a status ends a row's follow-up
#'
#' @param seen A list from [status_values()].
#' @param labels A vector from [status_labels()] of the same table, whose labels
#'   come before its codes.
#' @return An integer vector of [endings], with the attribute `cautions`.
#' @noRd
status_endings <- function(truth, seen, labels) {
  text <- as_zero_one(seen$text)
  known <- c(truth$cause, truth$censored, truth$competing)
  label <- as.character(names(labels))[match(seen$text, labels)]
  if (is.character(seen$values)) {
    label <- label %|% seen$text
  }
  relabelled <- !is.na(label) & (label %in% known | text %in% truth$labels)
  text[relabelled] <- as_zero_one(label[relabelled])
  text <- as_zero_one(c(truth$labels, character())[label] %|% text)
  check_spelling(c(known, text), status_name(truth))
  # An older fit did not record its competing events.
  recorded <- !is.null(truth$competing)
  if (recorded && !all(text %in% known)) {
    refuse_new_status(truth, setdiff(text, known))
  }
  kinds <- 2L - text %in% truth$cause + text %in% truth$censored
  structure(kinds, cautions = check_competing(text[kinds == 2], truth))
}

refuse_new_status <- function(truth, new) {
  refuse(
    "event_by",
    c(
      "{.field {name}} holds {.val {new}}, which the fit never saw.",
      i = "The event was {event}. Spell each value as it was in fitting.",
      i = "To allow for a competing event that the first rows lack, fit on a
           factor with every level."
    ),
    name = status_name(truth),
    new = utils::head(new, 5),
    event = truth$event
  )
}

#' @param competing A character vector: the values that are competing events.
#' @return A string from [caution()], if one of them may mean something else.
#' @noRd
check_competing <- function(competing, truth) {
  # Where 0 is the event, the other codes are often reasons for censoring.
  doubtful <- identical(truth$cause, "0") || is.null(truth$competing)
  stray <- competing[is_placeholder(competing) | doubtful]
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
