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
  "grepl",
  "sub",
  "gsub",
  "as.Date"
)

#' @param call A call to a function of `rowwise_functions`, with its arguments
#'   already frozen.
#' @param name A string, the function's name.
#' @param frame A data frame.
#' @return A flag: does each row's result depend on that row alone?
#' @noRd
is_rowwise_call <- function(call, name, frame) {
  if (!name %in% functions_of_x) {
    args <- as.list(call)[-1]
    sized <- vapply(
      args,
      function(arg) {
        is.language(arg) || length(arg) == 1
      },
      logical(1)
    )
    return(
      all(sized) &&
        !"collapse" %in% names(args) &&
        !numbers_new_factor(name, args)
    )
  }
  definition <- if (name == "cut") cut.default else get(name, baseenv())
  args <- as.list(match.call(definition, call))[-1]
  fixed <- args[names(args) != "x"]
  if (any(vapply(fixed, is.language, logical(1)))) {
    return(FALSE)
  }
  has_fixed_meaning(name, args, frame)
}

has_fixed_meaning <- function(name, args, frame) {
  switch(
    name,
    cut = length(args[["breaks"]]) > 1,
    factor = !is.null(args[["levels"]]) || length(args) == 1,
    # Numbers are padded to a common width; dates with a format are not.
    format = length(args) == 2 &&
      is.symbol(args[["x"]]) &&
      inherits(frame[[as.character(args[["x"]])]], c("Date", "POSIXt")),
    TRUE
  )
}

# The codes of a factor made on the spot depend on which values are present.
numbers_new_factor <- function(name, args) {
  numbering <- c("as.numeric", "as.double", "as.integer", "ifelse")
  used <- unlist(lapply(args, all.names))
  name %in% numbering && any(c("factor", "as.factor", "interaction") %in% used)
}

# R would compare "9" > 65 as text, without a word.
check_comparison <- function(call, name, frame) {
  if (!name %in% c("<", "<=", ">", ">=", "==", "!=", "%in%")) {
    return(invisible())
  }
  args <- as.list(call)[-1]
  column <- Find(is.symbol, args)
  if (is.null(column)) {
    return(invisible())
  }
  column <- rlang::as_string(column)
  x <- get_column(frame, column)
  check_values_spelt(Find(is.character, args), x, column)
  if (!any(vapply(args, is.numeric, logical(1)))) {
    return(invisible())
  }
  ordering <- !name %in% c("==", "!=", "%in%")
  if (
    is_unordered_text(x) && (ordering || any(grepl("[0-9],[0-9]", unique(x))))
  ) {
    refuse_not_numbers(
      x,
      column,
      "Compare it with its own values, using == or %in%."
    )
  }
}

is_unordered_text <- function(x) {
  is.character(x) || (is.factor(x) && !is.ordered(x))
}

check_values_spelt <- function(values, x, column) {
  if (is.null(values) || !is_unordered_text(x)) {
    return(invisible())
  }
  seen <- encode_text(x, column)$text
  absent <- setdiff(values, seen)
  alike <- lookalikes(c(absent, seen))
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
