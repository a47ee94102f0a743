# The values that metrics are written in, as SQL; see metric.R.

#' @param rows Counted rows with a model, and perhaps a `second` one.
#' @param keys A named character vector of SQL to keep.
#' @param wanted The names of the roles that are needed beside the outcomes.
#' @return A query of the complete rows: the keys, the roles, the count `w`, and
#'   any weight `u` and cluster `id`.
#' @noRd
role_query <- function(rows, keys, wanted) {
  db <- rows$db
  columns <- rows$columns
  first <- model_sql(rows, rows$frame, db)
  second <- if (!is.null(rows$second)) {
    model_sql(rows$second, c(rows$second$census, rows$frame), db)
  }
  roles <- c(
    first$roles,
    rlang::set_names(
      c(second$roles, character()),
      sprintf("%s2", names(second$roles))
    ),
    vapply(rows$value_terms, value_sql, "", db)
  )
  w <- weight_sql(columns$counts, db)
  sql_group(
    c(
      keys,
      roles[names(roles) %in% c(outcome_roles, wanted)],
      w,
      u = if (!is.null(columns$weights)) {
        sql_double(sql_name(columns$weights, db), db)
      },
      id = if (!is.null(columns$cluster)) sql_id(columns$cluster, db)
    ),
    db$from,
    NULL,
    c(
      if (rows$n_dropped > 0) first$complete,
      if (!is.null(columns$counts)) paste(w, "> 0")
    )
  )
}

#' @param model A list from [read_model()].
#' @param census A list of columns that hold each label as the table spells it.
#' @return A list of SQL: the `roles`, and the conditions for a `complete` row.
#' @noRd
model_sql <- function(model, census, db) {
  labels <- model$labels
  columns <- model$columns
  event <- if (isTRUE(labels$event > 0)) labels$event else 2L
  truth <- if (isTRUE(model$soft)) {
    list(
      event = sql_double(sql_mend_score(sql_column(columns$truth, db), db), db)
    )
  } else if (!is.null(labels) && !is.null(columns$truth)) {
    label_sql(columns$truth, census, labels, event, db)
  }
  answer <- answers_sql(model, census, event, db) %||% truth
  roles <- c(
    event = truth$event %||% "0",
    flag = answer$event %||% "0",
    score = answer$score,
    confidence = answer$confidence
  )
  wrong <- if (length(labels$levels) > 2 && !is.null(truth$code)) {
    sql_flag(paste(truth$code, "<>", answer$code))
  } else {
    paste0("ABS(", roles[["event"]], " - ", roles[["flag"]], ")")
  }
  list(
    roles = c(roles, wrong = wrong),
    complete = c(truth$complete, answer$complete)
  )
}

label_sql <- function(column, census, labels, event, db) {
  values <- unique(census[[column]])
  codes <- match_labels(as_text(values), labels)
  sql <- sql_column(column, db)
  list(
    event = sql_flag(sql_is_in(sql, values[codes %in% event], db)),
    code = sql_case(
      paste(sql, "=", sql_values(values, db), recycle0 = TRUE),
      codes,
      0
    ),
    complete = sql_is_in(sql, values, db)
  )
}

answers_sql <- function(model, census, event, db) {
  columns <- model$columns
  if (is.null(model$labels) || is.null(columns$estimate)) {
    return(NULL)
  }
  sql <- sql_column(columns$estimate, db)
  answer <- if (isTRUE(is.na(model$threshold))) {
    label_sql(columns$estimate, census, model$labels, event, db)
  } else {
    list(
      event = if (!is.null(model$threshold)) above_sql(sql, model, db),
      score = sql_double(sql_mend_score(sql, db), db),
      complete = paste(sql, "IS NOT NULL")
    )
  }
  answer$confidence <- confidence_sql(model, answer$event, answer$score, db)
  answer
}

above_sql <- function(score, model, db) {
  if (model$probability && model$threshold == 1) {
    return("0")
  }
  sql_flag(paste(score, ">", sql_number(model$threshold, db)))
}

#' As [confidence_of()] does
#'
#' @param flag,score SQL, or `NULL` where the model has none.
#' @noRd
confidence_sql <- function(model, flag, score, db) {
  column <- model$columns$confidence
  sql <- if (!is.null(column)) {
    sql_double(sql_mend_score(sql_column(column, db), db), db)
  } else if (!is.null(flag) && !is.null(score)) {
    sql_case(paste(flag, "= 1"), score, paste("1 -", score))
  }
  if (is.null(model$sure_of)) {
    return(sql)
  }
  sql_case(paste(flag, "=", as.integer(model$sure_of == "flag")), 1, sql)
}

#' @param expr A part of a metric.
#' @return A string of SQL.
#' @noRd
arithmetic_sql <- function(expr, db) {
  if (!is.call(expr)) {
    return(if (is.symbol(expr)) as.character(expr) else sql_number(expr, db))
  }
  name <- function_name(expr)
  args <- vapply(as.list(expr)[-1], arithmetic_sql, "", db)
  switch(
    name,
    "(" = args[[1]],
    "!" = paste0("(1 - ", args[[1]], ")"),
    ">=" = sql_flag(paste(args[[1]], ">=", args[[2]])),
    floor = sql_floor(args[[1]], db),
    "/" = paste0("(", sql_double(args[[1]], db), " / ", args[[2]], ")"),
    paste0("(", args[[1]], " ", name, " ", args[[2]], ")")
  )
}
