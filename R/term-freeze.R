#' Turn an expression into plain data that means the same for ever
#'
#' Every part that uses no column is replaced by its value, so that the result
#' needs no environment.
#' @param quo A quosure.
#' @param frame A data frame.
#' @return A term: a list of `expr`, and `types`, its columns without rows.
#' @noRd
freeze_term <- function(quo, frame) {
  # A bare column needs no other, which matters where there are thousands.
  bare <- if (rlang::quo_is_symbol(quo)) intersect(code_text(quo), names(frame))
  columns <- if (length(bare) == 1) bare else setdiff(names(frame), c("", NA))
  symbols <- rlang::syms(rlang::set_names(columns))
  expr <- freeze(quo, list(frame = frame, bound = symbols))
  if (!is.language(expr) && length(expr) != 1) {
    refuse(
      "regions",
      c(
        "{.code {code}} uses no column, so new rows cannot be placed.",
        i = "Use bare column names, as in {.code age > 60}."
      ),
      code = code_text(quo)
    )
  }
  types <- lapply(rlang::set_names(all.vars(expr)), function(name) {
    type <- empty_column(get_column(frame, name))
    attr(type, "labels") <- value_labels(frame[[name]])
    type
  })
  pin_term(list(expr = expr, types = types), frame)
}

check_terms_vary <- function(terms) {
  fixed <- !vapply(terms, function(term) is.language(term$expr), logical(1))
  if (any(fixed)) {
    refuse(
      "column",
      c(
        "{.code {code}} is one fixed value, not a column of the data.",
        i = "Write a column's bare name."
      ),
      code = names(terms)[fixed][[1]]
    )
  }
}

#' @param scope A list: `frame`; `env`; and `bound`, the names that stand for
#'   columns or for the arguments of a user's function.
#' @noRd
freeze <- function(expr, scope) {
  if (rlang::is_quosure(expr)) {
    scope$env <- rlang::quo_get_env(expr)
    return(freeze(rlang::quo_get_expr(expr), scope))
  }
  name <- bound_name(expr, scope)
  if (!is.null(name)) {
    if (!name %in% names(scope$bound)) {
      refuse_absent_column(name, scope$frame)
    }
    return(scope$bound[[name]])
  }
  if (uses_rows(expr, scope)) {
    freeze_call(expr, scope)
  } else {
    fix_value(expr, scope)
  }
}

bound_name <- function(expr, scope) {
  if (is.symbol(expr) && rlang::as_string(expr) %in% names(scope$bound)) {
    return(rlang::as_string(expr))
  }
  if (
    rlang::is_call(expr, c("$", "[[")) && rlang::is_symbol(expr[[2]], ".data")
  ) {
    name <- expr[[3]]
    if (rlang::is_call(expr, "[[")) {
      name <- fix_value(name, scope)
    }
    rlang::as_string(name)
  }
}

uses_rows <- function(expr, scope) {
  if (rlang::is_quosure(expr)) {
    return(uses_rows(rlang::quo_get_expr(expr), scope))
  }
  if (is.symbol(expr)) {
    return(as.character(expr) %in% c(".data", names(scope$bound)))
  }
  if (!is.call(expr) || rlang::is_call(expr, c("::", ":::", "function"))) {
    return(FALSE)
  }
  args <- as.list(expr)[if (rlang::is_call(expr, c("$", "@"))) 2 else -1]
  rlang::is_call(expr, c("~", "n", "row_number")) ||
    any(vapply(args, uses_rows, logical(1), scope = scope))
}

fix_value <- function(expr, scope) {
  explain <- function(cause) {
    # A name that is unknown, or only a function, was meant for a column.
    absent <- Find(
      function(name) {
        is.function(value_of(name, scope$env)) || !exists(name, scope$env)
      },
      all.vars(expr)
    )
    if (!is.null(absent)) {
      refuse_absent_column(absent, scope$frame)
    }
    refuse_evaluation(expr, cause)
  }
  value <- tryCatch(rlang::eval_tidy(expr, list(), scope$env), error = explain)
  if (is.function(value)) {
    explain(NULL)
  }
  if (is.null(value)) {
    return(value)
  }
  value <- unname(as_plain(value, code_text(expr)))
  if (is.character(value)) clean_text(value, code_text(expr)) else value
}

freeze_call <- function(expr, scope) {
  callee <- find_function(expr[[1]], scope$env)
  if (is.null(callee$package)) {
    return(inline_function(expr, callee$definition, scope))
  }
  if (!callee$name %in% rowwise_functions[[callee$package]]) {
    refuse_moving_region(code_text(expr))
  }
  head <- as.symbol(callee$name)
  if (callee$package != "base") {
    head <- call("::", as.symbol(callee$package), head)
  }
  call <- as.call(c(head, lapply(as.list(expr)[-1], freeze, scope = scope)))
  if (!is_rowwise_call(call)) {
    refuse_moving_region(code_text(expr))
  }
  call
}

#' @return A list: `name`, `definition`, and `package`, which is `NULL` for a
#'   function of the user's own.
#' @noRd
find_function <- function(head, env) {
  if (rlang::is_call(head, "::")) {
    return(list(
      name = as.character(head[[3]]),
      package = as.character(head[[2]])
    ))
  }
  name <- code_text(head)
  definition <- get0(name, env, mode = "function")
  if (is.null(definition)) {
    return(list(name = name, package = "none"))
  }
  home <- environment(definition) %||% asNamespace("base")
  package <- if (isNamespace(home) || isS4(definition)) {
    # Packages such as bit64 mask base functions with generics that agree.
    if (name %in% rowwise_functions$base) "base" else environmentName(home)
  }
  list(name = name, definition = definition, package = package)
}

inline_function <- function(expr, definition, scope) {
  body <- body(definition)
  if (rlang::is_call(body, "{", n = 1)) {
    body <- body[[2]]
  }
  formals <- as.list(formals(definition))
  depth <- (scope$depth %||% 0) + 1
  if ("..." %in% names(formals) || depth > 10) {
    refuse_moving_region(code_text(expr))
  }
  given <- lapply(
    as.list(match.call(definition, expr))[-1],
    freeze,
    scope = scope
  )
  inner <- list(
    frame = scope$frame,
    env = environment(definition),
    bound = given,
    depth = depth
  )
  defaults <- formals[setdiff(names(formals), names(given))]
  inner$bound <- c(given, lapply(defaults, freeze, scope = inner))
  # Values are put in here, since fix_value() sees only the environment.
  fixed <- !vapply(inner$bound, is.language, logical(1))
  inner$env <- list2env(inner$bound[fixed], parent = inner$env)
  inner$bound <- inner$bound[!fixed]
  freeze(body, inner)
}
