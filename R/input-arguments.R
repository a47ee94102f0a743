most_regions <- 1e6
most_cells <- 1e8

check_no_dots <- function(...) {
  if (...length() == 0) {
    return(invisible())
  }
  given <- rlang::names2(rlang::enexprs(...))
  if ("newdata" %in% given) {
    refuse("argument", "New rows go in {.arg new_data}, not {.arg newdata}.")
  }
  if (!all(nzchar(given))) {
    refuse(
      "argument",
      c(
        "Optional arguments must be named, as in {.code delta = 0.05}.",
        i = "Check the order of the others against the help page."
      )
    )
  }
  known <- names(formals(sys.function(-1)))
  near <- known[
    utils::adist(given[[1]], known) <= min(2, nchar(given[[1]]) / 2)
  ]
  refuse(
    "argument",
    c(
      "Unknown argument{?s}: {.arg {given}}.",
      i = if (length(near) > 0) {
        "Did you mean {.or {.arg {near}}}?"
      } else {
        "Check the spelling against the help page."
      }
    ),
    given = given,
    near = near
  )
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
  sized <- length(x) == 1 || (several && length(x) > 1)
  if (!(is.numeric(x) && sized && all(is.finite(x)) && all(ok(x)))) {
    refuse_argument(arg, needs, x, hint)
  }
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
  check_number(
    x,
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
  if (!several && identical(x, choices)) {
    return(choices[[1]])
  }
  sized <- length(x) == 1 || (several && length(x) > 1)
  if (!(is.character(x) && sized && all(x %in% choices))) {
    refuse_argument(arg, paste("one of", toString(quote_text(choices))), x)
  }
  unique(x)
}

thread_count <- function() {
  threads <- getOption("vouch.threads", 2)
  check_whole(threads, arg = "options(vouch.threads)")
  as.integer(min(threads, 256))
}
