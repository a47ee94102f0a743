# Which values of a status are the event, which mean censored, and which are
# competing events.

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
