most_regions <- 1e6
most_cells <- 1e8

#' @param .verb The function whose dots they are.
#' @noRd
check_no_dots <- function(..., .verb = rlang::caller_fn()) {
  if (...length() == 0) {
    return(invisible())
  }
  hint <- dots_hint(
    rlang::names2(rlang::enexprs(...)),
    rlang::fn_fmls_names(.verb)
  )
  rlang::check_dots_empty(call = NULL, error = function(cause) {
    refuse("argument", "{hint}", hint = hint, .parent = cause)
  })
}

#' @param given,known Character vectors of the names of arguments.
#' @return A string.
#' @noRd
dots_hint <- function(given, known) {
  if (!all(nzchar(given))) {
    return("Optional arguments must be named, as in `delta = 0.05`.")
  }
  name <- given[[1]]
  near <- known[utils::adist(name, known) <= min(2, nchar(name) / 2)]
  paste0(
    "Unknown argument: `",
    name,
    "`. ",
    if (length(near) > 0) {
      paste0("Did you mean `", near[[1]], "`?")
    } else {
      sibling_hint(name, known)
    }
  )
}

# An argument may be right for another function.
sibling_hint <- function(name, known) {
  weighting <- grepl("weight|^wts?$", name)
  if (weighting && "weights" %in% known) {
    "Sampling weights go in `weights`, and numbers of like rows in `counts`."
  } else if (weighting) {
    "This function takes no weights: its rows must count alike."
  } else if (name == "metric" && "require" %in% known) {
    "Name the metrics in `require = requirements()`, with any targets."
  } else if (name == "require" && "metric" %in% known) {
    "Name the metrics in `metric`. certify_metrics() takes requirements."
  } else if (name == "population") {
    paste(
      "The limits for a known population are for metrics of one model, at the",
      "threshold and in the regions that its rows were drawn by. Use",
      "certify_metrics() or certify_regions()."
    )
  } else if (name == "prevalence") {
    "This function takes no case-control sample; ?vouch says which do."
  } else if (name %in% c("counts", "cluster")) {
    "This function does not take it; ?vouch says which do."
  } else {
    "Check the spelling against the help page."
  }
}

#' @param x The value given.
#' @param ok A function of a numeric vector that returns a logical one.
#' @param needs A string that says what `ok` asks for.
#' @param several A flag: may there be more than one value?
#' @param arg A string, the argument's name.
#' @param hint A string to add, or `NULL`.
#' @noRd
check_number <- function(
  x,
  ok,
  needs,
  several = FALSE,
  arg = rlang::caller_arg(x),
  hint = NULL
) {
  force(arg)
  if (inherits(fixed_value(x, arg), c(measured_classes, "integer64"))) {
    refuse_measured(x, arg, "argument")
  }
  sized <- length(x) == 1 || (several && length(x) > 1)
  if (!(is.numeric(x) && sized && all(is.finite(x)) && all(ok(x)))) {
    refuse_argument(arg, needs, x, hint)
  }
}

#' @return The value of an argument that cannot name a column.
#' @noRd
fixed_value <- function(x, arg) {
  withCallingHandlers(x, simpleError = function(cause) {
    refuse(
      "argument",
      c(
        "{.arg {arg}} could not be evaluated.",
        i = "It is the same for every row, so it cannot be a column."
      ),
      arg = arg,
      .parent = cause
    )
  })
}

check_rate <- function(
  x,
  closed = FALSE,
  several = FALSE,
  arg = rlang::caller_arg(x)
) {
  check_number(
    x,
    function(x) if (closed) x >= 0 & x <= 1 else x > 0 & x < 1,
    if (closed) "a number from 0 to 1" else "a number above 0 and below 1",
    several,
    arg,
    hint = "Write 10% as 0.1."
  )
}

check_delta <- function(delta, several = FALSE) {
  check_number(
    delta,
    function(x) x > 0 & x <= 0.5,
    "above 0 and at most 0.5",
    several,
    hint = "For 95% confidence, write 0.05."
  )
}

check_whole <- function(
  x,
  least = 1,
  several = FALSE,
  arg = rlang::caller_arg(x)
) {
  force(arg)
  check_number(
    # Any other argument of this class would make a comparison drop its
    # fraction.
    if (inherits(fixed_value(x, arg), "integer64")) as.double(x) else x,
    function(x) x >= least & x == floor(x),
    paste("a whole number of at least", least),
    several,
    arg
  )
}

check_positive <- function(x, arg = rlang::caller_arg(x)) {
  check_number(x, function(x) x > 0, "a positive number", arg = arg)
}

check_flag <- function(x, arg = rlang::caller_arg(x)) {
  if (!rlang::is_bool(x)) refuse_argument(arg, "TRUE or FALSE", x)
}

#' @return The chosen strings; the first choice where `x` was left at a default
#'   that lists them all.
#' @noRd
check_choice <- function(
  x,
  choices,
  several = FALSE,
  arg = rlang::caller_arg(x)
) {
  if (identical(x, choices) && !several) {
    return(x[[1]])
  }
  if (rlang::is_string(x, choices)) {
    return(unname(x))
  }
  force(arg)
  if (length(x) == 0) {
    refuse_argument(arg, paste("one of", toString(quote_text(choices))), x)
  }
  tryCatch(
    unique(rlang::arg_match(x, choices, multiple = several, error_arg = arg)),
    error = function(cause) {
      refuse("argument", "{why}", why = conditionMessage(cause))
    }
  )
}

check_string <- function(x, arg = rlang::caller_arg(x)) {
  if (!rlang::is_string(x)) refuse_argument(arg, "a string", x)
}

check_threshold <- function(x, probability, arg = rlang::caller_arg(x)) {
  check_flag(probability)
  if (probability) {
    check_number(
      x,
      function(x) x >= 0 & x <= 1,
      "a number from 0 to 1",
      arg = arg,
      hint = "Write 10% as 0.1. For a score on another scale, add
        `probability = FALSE`."
    )
  } else {
    check_number(x, is.finite, "a number", arg = arg)
  }
}

thread_count <- function() {
  threads <- getOption("vouch.threads", 2)
  check_whole(threads, arg = "options(vouch.threads)")
  as.integer(min(threads, 256))
}

# The first few were once the default, and a wrapper may still pass them on.
check_method <- function(x, choices, few, arg = rlang::caller_arg(x)) {
  if (identical(x, choices[seq_len(few)])) {
    x[[1]]
  } else {
    check_choice(x, choices, arg = arg)
  }
}

#' @param values One value, or one for each of `things`, by name or in order.
#' @param things A character vector.
#' @return `values`, with one for each thing in order.
#' @noRd
for_each <- function(values, things, arg) {
  named <- !is.null(names(values))
  if (length(values) == 1 && !(named && names(values) %in% things)) {
    return(rep(unname(values), length(things)))
  }
  if (
    length(values) != length(things) ||
      (named && !setequal(names(values), things))
  ) {
    refuse(
      "argument",
      "{.arg {arg}} must have one value, or one for each of {.field {things}}:
       in that order, or by those names.",
      arg = arg,
      things = things
    )
  }
  unname(if (named) values[things] else values)
}

#' @param ratio The user's tolerance, such as 0.8 or 1.25.
#' @return It and its inverse, in order.
#' @noRd
ratio_ends <- function(ratio) {
  check_number(
    ratio,
    function(x) x > 0 & x != 1 & x < 10,
    "a ratio such as 0.8",
    hint = "Write 80% as 0.8."
  )
  sort(c(ratio, 1 / ratio))
}

check_text <- function(x, arg) {
  if (!is.null(x) && (!is.character(x) || anyNA(x))) {
    refuse_argument(arg, "text", x)
  }
  x
}

check_range <- function(range) {
  check_number(
    range,
    function(x) length(x) == 2 && x[[1]] < x[[2]],
    "two rising numbers",
    several = TRUE
  )
}
