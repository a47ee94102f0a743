# The functions that are known to look at one row at a time. Anything else is
# refused: a test on the sample could not prove that a region stays put.
rowwise_functions <- list(
  base = c(
    "(",
    "!",
    "&",
    "|",
    "xor",
    "==",
    "!=",
    "<",
    "<=",
    ">",
    ">=",
    "+",
    "-",
    "*",
    "/",
    "^",
    "%%",
    "%/%",
    "%in%",
    "~",
    "I",
    "is.na",
    "is.nan",
    "is.finite",
    "ifelse",
    "abs",
    "sign",
    "sqrt",
    "exp",
    "expm1",
    "log",
    "log2",
    "log10",
    "log1p",
    "sin",
    "cos",
    "tan",
    "tanh",
    "atan",
    "atan2",
    "floor",
    "ceiling",
    "round",
    "signif",
    "trunc",
    "pmin",
    "pmax",
    "cut",
    "findInterval",
    "factor",
    "as.factor",
    "interaction",
    "as.character",
    "as.numeric",
    "as.double",
    "as.integer",
    "as.logical",
    "as.Date",
    "as.POSIXct",
    "difftime",
    "strftime",
    "format",
    "months",
    "quarters",
    "weekdays",
    "grepl",
    "sub",
    "gsub",
    "startsWith",
    "endsWith",
    "substr",
    "substring",
    "nchar",
    "nzchar",
    "tolower",
    "toupper",
    "trimws",
    "paste",
    "paste0"
  ),
  stats = c("plogis", "qlogis", "pnorm", "qnorm"),
  dplyr = c("between", "if_else", "case_when", "coalesce", "near"),
  data.table = c("between", "fifelse", "year", "quarter", "month", "wday"),
  lubridate = c("year", "quarter", "month", "day", "wday", "hour"),
  stringr = c("str_detect", "str_starts", "str_ends", "str_sub", "str_length")
)

# In these only `x` goes row by row, and the other arguments are fixed values.
functions_of_x <- c(
  "%in%",
  "cut",
  "findInterval",
  "factor",
  "format",
  "strftime",
  "grepl",
  "sub",
  "gsub",
  "as.Date",
  "as.POSIXct",
  "trimws",
  "nchar",
  "nzchar",
  "months",
  "quarters",
  "weekdays",
  "as.numeric",
  "as.double",
  "trunc",
  "year",
  "quarter",
  "month",
  "day",
  "wday",
  "hour"
)

# Of these arguments only the first value would be read.
option_names <- c(
  "sep",
  "na.rm",
  "drop",
  "lex.order",
  "lower.tail",
  "log.p",
  "units",
  "tz",
  "negate",
  "incbounds",
  "recycle0"
)

# These turn any argument into text.
text_functions <- c(
  "as.character",
  "paste",
  "paste0",
  "substr",
  "substring",
  "grepl",
  "sub",
  "gsub",
  "nchar",
  "tolower",
  "toupper",
  "trimws",
  "factor",
  "as.factor",
  "interaction",
  rowwise_functions$stringr
)

equality_functions <- c("==", "!=", "%in%")
order_functions <- c("<", "<=", ">", ">=", "between")

#' @param call A call, whose function may be written with its package.
#' @return A string.
#' @noRd
function_name <- function(call) {
  head <- call[[1]]
  as.character(if (is.call(head)) head[[3]] else head)
}

#' @return The arguments of a call, named as its function names them.
#' @noRd
named_arguments <- function(call) {
  definition <- switch(
    function_name(call),
    cut = cut.default,
    format = function(x, format, ...) NULL,
    as.POSIXct = function(x, tz, format, ...) NULL,
    args(eval(call[[1]], baseenv()))
  )
  if (!is.null(definition)) {
    call <- tryCatch(
      match.call(definition, call),
      error = function(cause) refuse_evaluation(call, cause)
    )
  }
  as.list(call)[-1]
}

#' @param call A call to a function of `rowwise_functions`, with its arguments
#'   already frozen.
#' @return A flag: does each row's result depend on that row alone?
#' @noRd
is_rowwise_call <- function(call) {
  name <- function_name(call)
  args <- named_arguments(call)
  given <- rlang::names2(args)
  varying <- vapply(args, is.language, logical(1))
  if (name %in% functions_of_x) {
    return(!any(varying[given != "x"]) && has_fixed_meaning(name, args))
  }
  all(varying | lengths(args) == 1) &&
    !any(varying[given %in% option_names]) &&
    !"collapse" %in% given &&
    has_fixed_meaning(name, args)
}

has_fixed_meaning <- function(name, args) {
  switch(
    name,
    cut = length(args[["breaks"]]) > 1,
    factor = !is.null(args[["levels"]]) || length(args) == 1,
    as.Date = is.null(args[["tryFormats"]]) && all(lengths(args[-1]) == 1),
    as.POSIXct = ,
    strftime = ,
    format = all(lengths(args[-1]) == 1),
    !numbers_new_factor(name, args)
  )
}

# The codes of a factor made on the spot depend on which values are present.
numbers_new_factor <- function(name, args) {
  numbering <- c("as.numeric", "as.double", "as.integer", "ifelse")
  used <- unlist(lapply(args, all.names))
  name %in% numbering && any(c("factor", "as.factor", "interaction") %in% used)
}
