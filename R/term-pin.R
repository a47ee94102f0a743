# R picks a time difference's units, and a time's zone and spelling, from the
# batch and the process. A term writes down what R picked in fitting.

#' @param term A list of `expr` and `types`.
#' @param frame A data frame: the rows of the fit.
#' @return The term, with `notes` on what a reader could not have guessed.
#' @noRd
pin_term <- function(term, frame) {
  plain <- function(type) is.null(attributes(type)) && !is.character(type)
  if (!is.call(term$expr) || all(vapply(term$types, plain, NA))) {
    return(term)
  }
  term$types <- lapply(term$types, pin_zone)
  term$locale <- locale_of_names(term)
  local_term_settings(term)
  pinned <- pin(term$expr, term_inputs(term, frame), term$types)
  term$expr <- pinned$expr
  term$notes <- pinned$notes
  term
}

pin_zone <- function(x) {
  if (inherits(x, "POSIXct") && !has_zone(x)) {
    attr(x, "tzone") <- local_zone()
  }
  x
}

local_zone <- function() {
  zone <- Sys.getenv("TZ")
  if (nzchar(zone)) zone else suppressWarnings(Sys.timezone())
}

# English names need no locale.
locale_of_names <- function(term) {
  named <- grepl(
    "months|weekdays|label|%[aAbBhp]",
    deparse1(term$expr),
    useBytes = TRUE
  )
  if (named && format(.Date(0), "%A %B") != "Thursday January") {
    Sys.getlocale("LC_TIME")
  }
}

#' @return A list: the pinned `expr`, its `value`, and any `notes`.
#' @noRd
pin <- function(expr, columns, types) {
  if (!is.call(expr)) {
    return(list(expr = pin_zone(expr), value = evaluate(expr, columns)))
  }
  parts <- lapply(as.list(expr)[-1], pin, columns, types)
  notes <- unlist(lapply(parts, `[[`, "notes"))
  name <- function_name(expr)
  if (name %in% c(equality_functions, order_functions)) {
    parts <- lapply(parts, pin_compared, parts, types)
    check_compared_text(expr, lapply(parts, `[[`, "value"))
  }
  if (name %in% text_functions) {
    parts <- lapply(parts, pin_spelling)
  }
  values <- lapply(parts, `[[`, "value")
  call <- as.call(c(expr[[1]], lapply(parts, `[[`, "expr")))
  added <- unstated_arguments(call, values)
  if (!is.null(added$units)) {
    call[[1]] <- quote(difftime)
    notes <- c(notes, paste0(code_text(expr), " is read in ", added$units, "."))
  }
  call <- as.call(c(as.list(call), added))
  value <- apply_function(call, c(values, added))
  list(expr = call, value = value, notes = notes)
}

# Fixed text becomes the date, the time or the code that it stands for.
pin_compared <- function(part, parts, types) {
  other <- Find(function(x) is.language(x$expr), parts)
  if (is.language(part$expr) || type_of(part$expr) != "text") {
    return(part)
  }
  value <- switch(
    type_of(other$value),
    date = read_dates(part$expr, code_text(other$expr)),
    "date-time" = read_fixed_times(part$expr, code_text(other$expr)),
    codes_for_labels(
      part$expr,
      if (is.symbol(other$expr)) attr(types[[code_text(other$expr)]], "labels")
    )
  )
  list(expr = value, value = value)
}

read_fixed_times <- function(text, name) {
  read_dates(text, name)
  seconds <- vapply(
    chartr("T", " ", text),
    function(one) {
      as.double(as.POSIXct(one, tz = local_zone()))
    },
    0,
    USE.NAMES = FALSE
  )
  .POSIXct(seconds, local_zone())
}

spelling_of <- function(time) {
  timed <- any(format(time, "%H%M%S") != "000000", na.rm = TRUE)
  if (timed) "%Y-%m-%d %H:%M:%S" else "%Y-%m-%d"
}

pin_spelling <- function(part) {
  if (!inherits(part$value, "POSIXt") || length(part$value) == 0) {
    return(part)
  }
  spelling <- spelling_of(part$value)
  list(
    expr = call("format", part$expr, spelling),
    value = format(part$value, spelling)
  )
}

#' @return A named list of the arguments that R would have chosen by itself.
#' @noRd
unstated_arguments <- function(call, values) {
  times <- vapply(values, inherits, NA, "POSIXt")
  added <- switch(
    function_name(call),
    "-" = if (sum(times) == 2) list(units = chosen_units(call, values)),
    difftime = list(units = chosen_units(call, values)),
    format = if (times[[1]]) list(format = spelling_of(values[[1]])),
    as.Date = if (times[[1]]) list(tz = "UTC"),
    strftime = list(format = "%Y-%m-%d %H:%M:%S", tz = local_zone()),
    as.POSIXct = list(tz = local_zone()),
    wday = if (rlang::is_call(call, ns = "lubridate")) {
      list(week_start = getOption("lubridate.week.start", 7))
    }
  )
  added[lengths(added) > 0 & !names(added) %in% names(named_arguments(call))]
}

chosen_units <- function(call, values) {
  if (all(lengths(values) > 0)) units(apply_function(call, values))
}

check_compared_text <- function(call, values) {
  if (length(values) != 2 || any(vapply(values, type_of, "") != "text")) {
    return(invisible())
  }
  if (function_name(call) %in% equality_functions) {
    fixed <- !vapply(as.list(call)[-1], is.language, NA)
    if (any(fixed)) {
      name <- code_text(call[[1 + which(!fixed)]])
      check_values_spelt(values[fixed][[1]], values[!fixed][[1]], name)
    }
  } else if (!any(vapply(values, is.factor, NA))) {
    check_collation(call, values)
  }
}

check_collation <- function(call, values) {
  here <- do.call(function_name(call), unname(values))
  if (!identical(here, apply_function(call, values))) {
    refuse(
      "moving_region",
      c(
        "{.code {code}} orders text in a way that differs between locales.",
        i = "Fix the values with {.code %in%}, or use an ordered factor."
      ),
      code = code_text(call)
    )
  }
}

check_values_spelt <- function(values, x, column) {
  seen <- encode_text(x, column)$text
  absent <- setdiff(values, seen)
  alike <- if (length(absent) > 0) lookalikes(c(absent, seen))
  if (any(absent %in% alike)) {
    caution(
      "lookalike_groups",
      c(
        "No row has {.field {column}} equal to {.val {absent}}.",
        i = "It differs only in case or spaces from {.val {seen}}."
      ),
      column = column,
      absent = intersect(absent, alike),
      seen = intersect(seen, alike)
    )
  }
}
