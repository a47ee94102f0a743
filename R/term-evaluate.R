#' Evaluate a frozen expression on rows
#'
#' @param term A list from [freeze_term()].
#' @param source A list from [new_source()].
#' @return A vector with one value a row.
#' @noRd
term_values <- function(term, source) {
  if (!is.null(source$placed)) {
    return(source$placed[[term_key(term)]])
  }
  if (is.symbol(term$expr)) {
    return(conform_lightly(names(term$types), term$types[[1]], rows_of(source)))
  }
  if (!is.call(term$expr)) {
    return(rep(term$expr, nrow(rows_of(source))))
  }
  if (isTRUE(term$loose)) {
    caution(
      "unpinned",
      c(
        "{.code {code}} comes from an older fit, which did not fix its units,
         its time zone or its format. A row's region could move.",
        i = "Fit it again."
      ),
      code = code_text(term$expr)
    )
  }
  local_term_settings(term)
  value <- evaluate(term$expr, term_inputs(term, rows_of(source)))
  value <- as_plain(value, code_text(term$expr))
  if (length(value) != nrow(rows_of(source)) && nrow(rows_of(source)) > 0) {
    refuse_moving_region(code_text(term$expr))
  }
  if (nrow(rows_of(source)) == 0) value[0] else value
}

term_key <- function(term) {
  rlang::hash(term$expr)
}

term_columns <- function(terms) {
  unique(unlist(lapply(terms, function(term) names(term$types))))
}

term_inputs <- function(term, frame) {
  Map(conform_column, names(term$types), term$types, list(frame))
}

# The options that would change how a term spells a value.
term_options <- list(scipen = 0, OutDec = ".", digits.secs = NULL)

#' Set aside all that R's options and the locale would change, for a while
#' @noRd
local_term_settings <- function(term, frame = rlang::caller_env()) {
  rlang::local_options(!!!term_options, .frame = frame)
  wanted <- c(
    LC_TIME = if (spells_names(term)) term$locale %||% "C",
    LC_CTYPE = if (!l10n_info()[["UTF-8"]]) "C.UTF-8"
  )
  if (length(wanted) > 0) {
    suppressWarnings(withr::local_locale(wanted, .local_envir = frame))
  }
  if (!is.null(term$locale) && Sys.getlocale("LC_TIME") != term$locale) {
    refuse(
      "regions",
      c(
        "{.code {code}} was fitted with the names of the locale
         {.val {locale}}, which this machine lacks.",
        i = "Use numbers, as in {.code format(day, \"%m\")}, and fit again."
      ),
      code = code_text(term$expr),
      locale = term$locale
    )
  }
}

#' @param columns A named list of vectors.
#' @noRd
evaluate <- function(expr, columns) {
  if (is.symbol(expr)) {
    return(columns[[as.character(expr)]])
  }
  if (!is.call(expr)) {
    return(expr)
  }
  apply_function(expr, lapply(as.list(expr)[-1], evaluate, columns))
}

#' Make one call of a term, in the way that gives a row one answer anywhere
#'
#' @param args A list of the values of its arguments.
#' @noRd
apply_function <- function(call, args) {
  name <- function_name(call)
  args <- settle_arguments(name, args, call)
  # By name, so that an error does not print whole columns.
  symbols <- rlang::syms(paste0("x", seq_along(args)))
  head <- if (name == "ifelse") typed_ifelse else call[[1]]
  value <- tryCatch(
    eval(
      as.call(c(head, rlang::set_names(symbols, names(args)))),
      rlang::set_names(args, as.character(symbols)),
      role_functions
    ),
    error = function(cause) refuse_evaluation(call, cause)
  )
  if (inherits(value, "POSIXt") && !has_zone(value)) {
    value <- .POSIXct(as.double(value), "UTC")
  }
  value
}

settle_arguments <- function(name, args, call) {
  if (name %in% c(equality_functions, order_functions)) {
    compared <- !rlang::names2(args) %in% option_names
    args[compared] <- in_one_type(
      args[compared],
      call,
      name %in% order_functions
    )
    return(args)
  }
  if (name %in% c("pmin", "pmax", "cut", "findInterval", "near")) {
    return(as_scale(args, call))
  }
  switch(
    name,
    "!" = ,
    "&" = ,
    "|" = ,
    "+" = ,
    "-" = ,
    "*" = ,
    "/" = as_operands(args, call),
    ifelse = ,
    if_else = ,
    fifelse = ,
    substr = recycle_values(args),
    settle_dates(name, args, call)
  )
}

as_scale <- function(args, call) {
  given <- rlang::names2(args)
  compared <- which(given %in% c("", "x", "y", "breaks", "vec"))
  if (!function_name(call) %in% c("pmin", "pmax")) {
    compared <- utils::head(compared, 2)
  }
  text <- vapply(args[compared], type_of, "") == "text"
  if (all(text) && !all(vapply(args[compared], is.ordered, NA))) {
    refuse_not_numbers(args[[1]], code_text(call[[2]]))
  }
  if (!all(text)) {
    args[compared] <- in_one_type(args[compared], call, TRUE)
  }
  args
}

as_operands <- function(args, call) {
  types <- vapply(args, type_of, "")
  if ("text" %in% types) {
    at <- match("text", types)
    refuse_not_numbers(args[[at]], code_text(call[[at + 1]]))
  }
  if (all(c("date", "date-time") %in% types)) {
    refuse_unlike(call, types)
  }
  # Integers overflow at two billion.
  lapply(args, function(x) if (rlang::is_bare_integer(x)) as.double(x) else x)
}

# R takes the length of the result from the first argument, even a constant.
recycle_values <- function(args) {
  size <- if (any(lengths(args) == 0)) 0 else max(lengths(args))
  lapply(args, function(x) if (length(x) == 1) rep(x, size) else x)
}

# The type of the result may not depend on which side the batch happens to take.
typed_ifelse <- function(test, yes, no) {
  timed <- Find(function(x) is.object(x) && !is.factor(x), list(yes, no))
  both <- lapply(list(yes, no), function(x) {
    if (inherits(x, "difftime")) as.double(x, units = units(timed)) else x
  })
  both <- unlist(lapply(both, function(x) as.vector(unclass(x))))
  value <- both[seq_along(test) + length(test) * !as.logical(test)]
  if (is.double(value) && !is.null(timed)) {
    attributes(value) <- attributes(empty_column(timed))
  }
  value
}

settle_dates <- function(name, args, call) {
  accessors <- c(rowwise_functions$lubridate, "months", "quarters", "weekdays")
  readers <- c("as.Date", "as.POSIXct", "difftime", "strftime", "format")
  if (!name %in% c(accessors, readers)) {
    return(args)
  }
  given <- rlang::names2(args)
  dated <- which(given %in% c("", "x", "time1", "time2"))
  dated <- utils::head(dated, if (name == "difftime") 2 else 1)
  for (at in dated) {
    args[[at]] <- as_moment(args[[at]], name, call)
  }
  if (name == "difftime") {
    args[dated] <- in_one_type(args[dated], call, TRUE)
  }
  args
}

# Left alone, R would guess a format from the first row, or pad numbers to the
# widest.
as_moment <- function(x, name, call) {
  if (name == "format" && !type_of(x) %in% c("date", "date-time")) {
    refuse_moving_region(code_text(call))
  }
  given <- names(named_arguments(call))
  formatted <- name %in%
    c("as.Date", "as.POSIXct") &&
    ("format" %in% given || (name == "as.Date" && "" %in% given))
  if (type_of(x) != "text" || formatted) {
    return(x)
  }
  if (name %in% c("as.POSIXct", "hour", "difftime", "strftime")) {
    refuse(
      "types",
      c(
        "{.code {code}} would guess how its text spells a time.",
        i = "Give a format and a zone, as in
             {.code as.POSIXct(x, format = \"%Y-%m-%d %H:%M\", tz = \"UTC\")}."
      ),
      code = code_text(call)
    )
  }
  read_dates(x, code_text(call))
}

has_zone <- function(time) {
  nzchar(c(attr(time, "tzone"), "")[[1]])
}

#' @return The rows whose level has no place in the order seen in fitting.
#' @noRd
unplaced_rows <- function(term, source) {
  if (!is.null(source$placed) || is.symbol(term$expr)) {
    return(integer())
  }
  ranked <- Filter(
    function(type) has_ranked_levels(type, term$expr),
    term$types
  )
  unlist(
    Map(
      function(name, type) {
        which(
          unclass(conform_column(name, type, rows_of(source))) > nlevels(type)
        )
      },
      names(ranked),
      ranked
    ),
    use.names = FALSE
  )
}

#' @return A flag: does the order of a column's levels matter to an expression?
#' @noRd
has_ranked_levels <- function(type, expr) {
  numbering <- c("as.integer", "as.numeric", "as.double", "ifelse")
  is.ordered(type) || (is.factor(type) && any(numbering %in% all.names(expr)))
}

# Might it read or write the names of months or days?
spells_names <- function(term) {
  dated <- c(
    "months",
    "weekdays",
    "format",
    "strftime",
    "as.Date",
    "as.POSIXct",
    "month",
    "wday"
  )
  any(dated %in% all.names(term$expr))
}
