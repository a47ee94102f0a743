# Only what means the same in R and in every engine is translated. dbplyr's own
# translations differ from R on integer division, missing values and cut().

#' @param expr A frozen expression.
#' @param db A list from [open_database()].
#' @return A string of SQL.
#' @noRd
to_sql <- function(expr, db) {
  if (is.symbol(expr)) {
    return(sql_column(rlang::as_string(expr), db))
  }
  if (!is.call(expr)) {
    return(sql_values(expr, db))
  }
  name <- function_name(expr)
  args <- as.list(expr)[-1]
  switch(
    name,
    "(" = ,
    "I" = to_sql(args[[1]], db),
    "!" = paste0("(NOT ", to_sql(args[[1]], db), ")"),
    "&" = sql_infix(args, "AND", db),
    "|" = sql_infix(args, "OR", db),
    "==" = ,
    "!=" = ,
    "<" = ,
    "<=" = ,
    ">" = ,
    ">=" = sql_compare(expr, db),
    "+" = ,
    "-" = ,
    "*" = ,
    "/" = ,
    "abs" = sql_arithmetic(expr, db),
    "floor" = ,
    "log" = ,
    "pmin" = ,
    "pmax" = sql_function(expr, db),
    "is_one_of" = sql_is_in(to_sql(args[[1]], db), args[[2]], db),
    "code_of" = sql_case(
      paste(
        to_sql(args[[1]], db),
        "=",
        sql_values(args[[2]], db),
        recycle0 = TRUE
      ),
      args[[3]],
      0
    ),
    "ending_of" = to_sql(ending_by_cases(args[[1]], args[[2]], args[[3]]), db),
    "chance_of" = ,
    "likeliest_of" = ,
    "highest_of" = ,
    "pick_of" = ,
    "squares_of" = sql_of_chances(
      name,
      args,
      function(x) sql_double(number_sql(x, db), db),
      db
    ),
    "is.na" = paste0("(", to_sql(args[[1]], db), " IS NULL)"),
    "%in%" = sql_in(expr, db),
    "cut" = sql_cut(expr, db),
    "factor" = ,
    "as.factor" = sql_factor(expr, db),
    "ifelse" = ,
    "if_else" = ,
    "between" = ,
    "coalesce" = sql_choice(expr, db),
    refuse_untranslatable(expr)
  )
}

refuse_untranslatable <- function(expr) {
  refuse(
    "untranslatable",
    c(
      "{.code {code}} cannot be translated to SQL that is sure to mean
       the same.",
      i = "Make it a column with {.fn dplyr::mutate} first, or
           {.fn dplyr::collect} the rows."
    ),
    code = code_text(expr)
  )
}

sql_infix <- function(args, operator, db) {
  paste0(
    "(",
    to_sql(args[[1]], db),
    " ",
    operator,
    " ",
    to_sql(args[[2]], db),
    ")"
  )
}

#' @return "numeric", "logical", "character", "Date" or "POSIXct".
#' @noRd
value_kind <- function(expr, db) {
  columns <- lapply(
    rlang::set_names(all.vars(expr)),
    get_column,
    frame = db$frame
  )
  kind <- column_kind(evaluate(expr, columns))
  if (rlang::is_call(expr, "ifelse", n = 3)) {
    results <- as.list(match.call(ifelse, expr))[c("yes", "no")]
    return(value_kind(results[[1 + identical(results$yes, NA)]], db))
  }
  if (rlang::is_call(expr, c("factor", "as.factor"))) {
    return(value_kind(match.call(factor, expr)$x, db))
  }
  if (kind == "factor") "character" else kind
}

#' Give fixed values the type of what they are compared with, as R would
#' @noRd
as_kind <- function(value, kind) {
  if (is.language(value)) {
    return(value)
  }
  text <- is.character(value) || is.factor(value)
  switch(
    kind,
    character = if (!inherits(value, c("Date", "POSIXct"))) as_text(value),
    Date = if (text) read_dates(value, "A region"),
    numeric = if (!text) as.double(value),
    logical = if (all(value %in% c(0, 1, NA))) as.logical(value)
  ) %||%
    value
}

#' @return The two sides in one type, where the engine can compare them as R
#'   does.
#' @noRd
comparable <- function(sides, expr, db, ordering = FALSE) {
  kind <- value_kind(Find(is.language, sides), db)
  if (kind == "numeric" && any(vapply(sides, is_long_integer, NA))) {
    return(sides)
  }
  moments <- Filter(function(x) inherits(x, c("Date", "POSIXct")), sides)
  for (moment in if (kind == "numeric") moments) {
    check_stored_moments(moment, to_sql(Find(is.language, sides), db), expr, db)
  }
  sides <- lapply(sides, as_kind, kind)
  same <- all(vapply(sides, value_kind, character(1), db) == kind)
  # Text is ordered by a collation, and times are read in a time zone.
  if (any(!same, kind == "POSIXct", ordering & kind == "character")) {
    refuse_untranslatable(expr)
  }
  sides
}

# A 64-bit id is held as text in R, where a double would lose its last digits.
is_long_integer <- function(x) {
  is.character(x) &&
    all(grepl("^-?[0-9]{1,19}$", x) | is.na(x)) &&
    any(nchar(x) > 15, na.rm = TRUE)
}

#' @return SQL for fixed values that are compared with an expression.
#' @noRd
sql_values_like <- function(values, kind, db) {
  if (kind == "numeric" && is_long_integer(values)) {
    return(ifelse(is.na(values), "NULL", values))
  }
  sql_values(as_kind(values, kind), db)
}

sql_compare <- function(expr, db) {
  name <- function_name(expr)
  sides <- comparable(
    as.list(expr)[-1],
    expr,
    db,
    ordering = !name %in% c("==", "!=")
  )
  kind <- value_kind(Find(is.language, sides), db)
  sql <- vapply(
    sides,
    function(x) {
      if (is.language(x)) to_sql(x, db) else sql_values_like(x, kind, db)
    },
    ""
  )
  operator <- switch(name, "==" = "=", "!=" = "<>", name)
  paste0("(", sql[[1]], " ", operator, " ", sql[[2]], ")")
}

# %in% does not convert dates as == does, and it tells NaN from NA.
is_plain_match <- function(x, values, db) {
  kind <- value_kind(x, db)
  dates_agree <- (kind == "Date") == inherits(values, "Date")
  computed_na <- kind == "numeric" && is.call(x) && anyNA(values)
  dates_agree && !computed_na && !any(is.nan(unclass(values)))
}

sql_in <- function(expr, db) {
  if (!is_plain_match(expr[[2]], expr[[3]], db)) {
    refuse_untranslatable(expr)
  }
  values <- comparable(list(expr[[2]], expr[[3]] %||% logical()), expr, db)[[2]]
  x <- to_sql(expr[[2]], db)
  kind <- value_kind(expr[[2]], db)
  known <- sql_values_like(values[!is.na(values)], kind, db)
  tests <- c(
    if (anyNA(values)) paste(x, "IS NULL"),
    if (length(known) > 0) paste0(x, " IN (", toString(known), ")")
  )
  paste0("(", sql_case(tests, 1, 0), " = 1)")
}

#' @return SQL for an expression as a number, with `TRUE` as 1.
#' @noRd
number_sql <- function(expr, db) {
  switch(
    value_kind(expr, db),
    numeric = to_sql(expr, db),
    logical = fill(db$dialect$number, to_sql(expr, db)),
    refuse_untranslatable(expr)
  )
}

sql_arithmetic <- function(expr, db) {
  name <- function_name(expr)
  sides <- vapply(as.list(expr)[-1], number_sql, "", db)
  # Whole numbers would overflow, and be divided with no fraction.
  if (!db$finite || name == "/") {
    sides <- sql_double(sides, db)
  }
  if (length(sides) == 1) {
    return(sprintf("(%s(%s))", toupper(name), sides))
  }
  result <- sprintf("(%s %s %s)", sides[[1]], name, sides[[2]])
  if (db$finite) {
    return(result)
  }
  result <- fill(db$dialect$not_nan, result)
  if (name != "/") {
    return(result)
  }
  by_zero <- sql_case(
    paste(sides[[1]], c("> 0", "< 0")),
    sql_values(c(Inf, -Inf), db)
  )
  sql_case(paste(sides[[2]], "= 0"), by_zero, result)
}

# What metrics are written in. Only pmin() and pmax() mean the same on any
# number; the others need those of a table of roles.
sql_function <- function(expr, db) {
  name <- function_name(expr)
  args <- as.list(expr)[-1]
  paired <- name %in% c("pmin", "pmax") && length(args) == 2
  if (!(paired || db$finite) || any(nzchar(names(args)))) {
    refuse_untranslatable(expr)
  }
  x <- vapply(args, number_sql, "", db)
  switch(
    name,
    floor = sql_floor(x, db),
    log = fill(db$dialect$log, x),
    pmin = sql_case(paste(x[[1]], c("<=", ">"), x[[2]]), x),
    pmax = sql_case(paste(x[[1]], c(">=", "<"), x[[2]]), x)
  )
}

# SQLite takes time in the square of this to prepare a query.
most_sql_breaks <- 10001

sql_cut <- function(expr, db) {
  call <- match.call(cut.default, expr)
  if (value_kind(call$x, db) != "numeric" || !is.numeric(call$breaks)) {
    refuse_untranslatable(expr)
  }
  x <- to_sql(call$x, db)
  breaks <- sort(call$breaks)
  right <- call$right %||% TRUE
  # Each break lies in the piece that it closes, so R can label the pieces.
  call$x <- c(NA, breaks, NA)
  labels <- withr::with_options(
    term_options,
    sql_values(eval(call, baseenv()), db)
  )
  if (length(breaks) > most_sql_breaks) {
    refuse_size(length(breaks), most_sql_breaks, "breaks in one query")
  }
  edges <- sql_values(breaks, db)
  tests <- if (right) {
    c(paste(x, "<", edges[[1]]), paste(x, "<=", edges))
  } else {
    c(paste(x, "<", edges), paste(x, "<=", edges[[length(edges)]]))
  }
  sql_case(paste(x, "IS NOT NULL"), sql_search(tests, labels))
}

sql_factor <- function(expr, db) {
  args <- as.list(match.call(factor, expr))[-1]
  if (!all(names(args) %in% c("x", "levels"))) {
    refuse_untranslatable(expr)
  }
  x <- to_sql(args$x, db)
  if (is.null(args$levels)) {
    x
  } else {
    sql_case(sql_in(call("%in%", args$x, args$levels), db), x)
  }
}

sql_choice <- function(expr, db) {
  name <- function_name(expr)
  args <- as.list(expr)[-1]
  if (
    any(nzchar(names(args))) ||
      (name != "coalesce" && length(args) != 3)
  ) {
    refuse_untranslatable(expr)
  }
  if (name == "between") {
    return(to_sql(
      call(
        "&",
        call(">=", args[[1]], args[[2]]),
        call("<=", args[[1]], args[[3]])
      ),
      db
    ))
  }
  results <- Filter(
    function(x) !identical(x, NA),
    args[c(name == "coalesce", rep(TRUE, length(args) - 1))]
  )
  if (length(unique(lapply(results, value_kind, db))) > 1) {
    refuse_untranslatable(expr)
  }
  sql <- vapply(args, to_sql, character(1), db)
  if (name == "coalesce") {
    return(paste0("COALESCE(", toString(sql), ")"))
  }
  sql_case(paste(c("", "NOT"), sql[[1]]), sql[2:3])
}

#' A term as SQL
#'
#' @param term A list from [freeze_term()].
#' @noRd
term_sql <- function(term, db) {
  # Levels are ranked in R, and a time difference has units.
  unsafe <- function(type) is.ordered(type) || inherits(type, "difftime")
  ranked <- any(order_functions %in% all.names(term$expr))
  if (ranked && any(vapply(term$types, unsafe, NA))) {
    refuse_untranslatable(term$expr)
  }
  for (name in names(term$types)[is.call(term$expr)]) {
    check_stored_type(name, term$types[[name]], db)
  }
  to_sql(term$expr, db)
}

# SQLite holds dates and logicals as numbers, and says nothing of their type.
check_stored_type <- function(name, type, db) {
  was <- type_of(type)
  now <- type_of(get_column(db$frame, name))
  if (was != now && "text" %in% c(was, now) && was != "text") {
    refuse_changed_type(name, was, now)
  }
}

value_sql <- function(term, db) {
  sql <- term_sql(term, db)
  if (value_kind(term$expr, db) == "logical") {
    sql <- fill(db$dialect$number, sql)
  }
  sql_double(sql, db)
}

#' How a row's follow-up stands at the horizon, as `ending_of()` gives it
#'
#' @param near The two ends of the times that are tied with the horizon.
#' @noRd
ending_by_cases <- function(status, time, near) {
  reached <- bquote(
    .(time) > .(near[[2]]) | (.(time) >= .(near[[1]]) & .(status) == 3)
  )
  bquote(ifelse(.(status) > 0, ifelse(.(reached), 4, .(status)), NA))
}
