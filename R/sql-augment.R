augment_lazily <- function(fit, data, ...) {
  db <- open_database(data, check_data(data, lazy = TRUE, arg = "new_data"))
  query <- answer_query(fit, db, names(db$frame), ...)
  scored <- asking_database(dplyr::tbl(db$con, dbplyr::sql(query)), db$dialect)
  dplyr::group_by(scored, !!!rlang::syms(group_columns(data)))
}

#' The query that adds a fit's answers to a table
#'
#' @param db A list from [new_db()]. If it is `blind`, its `from` is a table's
#'   name.
#' @param keep The names of the table's columns to keep, or `NULL` for all.
#' @param ... The further arguments of `predict()`.
#' @noRd
answer_query <- function(fit, db, keep, ...) {
  own <- names(db$frame)
  inputs <- model_columns(fit)
  # A table that was scored before has the model's own answers set aside.
  aside <- vapply(inputs, kept_name, "") %in% own
  fit$columns[names(inputs)[aside]] <- lapply(inputs[aside], kept_name)
  db <- with_sql_columns(db, estimates_sql(fit, db))
  answers <- sql_answers(fit, db, ...)
  columns <- answers$columns
  names(columns) <- sql_name(names(columns), db)
  region <- sql_name(".region", db)
  displaced <- intersect(inputs[!aside], names(answers$columns))
  if (length(displaced) > 0) {
    keep <- keep %||% own
    columns <- c(
      columns,
      rlang::set_names(
        sql_name(displaced, db),
        sql_name(vapply(displaced, kept_name, ""), db)
      )
    )
  }
  kept <- if (is.null(keep)) {
    "*"
  } else {
    named <- if (!isTRUE(answers$unnamed)) ".region"
    sql_name(setdiff(keep, c(names(answers$columns), named)), db)
  }
  sql_step(
    c(
      kept,
      paste(columns, "AS", names(columns)),
      if (!is.null(keep) && !isTRUE(answers$unnamed)) region
    ),
    region_query(fit$layers, answers$order, db)
  )
}

#' @return The SQL of the estimates that a fit's recipe works out, by name.
#' @noRd
estimates_sql <- function(fit, db) {
  table <- new_table(NULL, db$frame, db, NULL)
  values <- lapply(unname(fit[["recipe"]]$estimates), estimate_values, table)
  vapply(unlist(values, recursive = FALSE), to_sql, "", db)
}

#' @param columns A character vector of SQL.
#' @param from A query; or with `nested = FALSE`, a table's name.
#' @return A query with a line for each column.
#' @noRd
sql_step <- function(columns, from, nested = TRUE) {
  paste0(
    "SELECT\n  ",
    paste(columns, collapse = ",\n  "),
    "\nFROM ",
    if (nested) paste0("(\n", from, "\n) AS q") else from
  )
}

#' @param order The regions, from the one that a row takes first.
#' @return A query of a table's columns, and of each row's `.region`.
#' @noRd
region_query <- function(layers, order, db) {
  own <- setdiff(names(db$frame), c(".region", names(db$computed)))
  own <- if (db$blind) "*" else sql_name(own, db)
  terms <- lapply(seq_along(layers), function(i) {
    group_terms(layers[[i]], i, db)
  })
  worked <- unlist(lapply(terms, `[[`, "worked"))
  # Left to itself, an engine would write each step out again in every use of
  # it.
  step <- function(columns, from, nested) {
    query <- sql_step(c(own, columns), from, nested)
    if (length(order) > 8) paste(query, db$dialect$fence) else query
  }
  from <- db$from
  if (length(worked) > 0) {
    from <- step(paste(worked, "AS", names(worked)), from, !db$blind)
  }
  holds <- unlist(Map(region_tests, layers, terms, list(db)))
  names <- sql_values(region_names(layers), db)
  stray <- paste(stray_text_sql(layer_columns(layers), db), "IS NOT NULL")
  stray <- stray[stray != "NULL IS NOT NULL"]
  region <- if (is_everywhere(layers)) {
    names
  } else {
    sql_case_lines(
      c(stray, holds[order]),
      c(rep("NULL", length(stray)), names[order]),
      sql_text("NULL", db)
    )
  }
  step(
    paste(region, "AS", sql_name(".region", db)),
    from,
    !db$blind || length(worked) > 0
  )
}

#' @param i The layer's number.
#' @return A list: the `sql` of each of its grouping variables; and of those
#'   that are `worked` out once, in an earlier step, by their names there.
#' @noRd
group_terms <- function(layer, i, db) {
  if (layer$kind != "groups") {
    return(NULL)
  }
  sql <- vapply(layer$terms, term_sql, "", db)
  long <- vapply(layer$terms, function(term) is.call(term$expr), NA)
  aliases <- sprintf("vouch_%d_%d", i, seq_along(sql))
  list(
    sql = ifelse(long, aliases, sql),
    worked = rlang::set_names(sql, aliases)[long]
  )
}

#' @param terms A list from [group_terms()].
#' @return The condition of each of a layer's regions.
#' @noRd
region_tests <- function(layer, terms, db) {
  if (layer$kind == "condition") {
    return(term_sql(layer$terms[[1]], db))
  }
  tests <- Map(
    group_sql,
    terms$sql,
    layer$terms,
    layer$values,
    layer$keys,
    list(db)
  )
  do.call(paste, c(unname(tests), sep = " AND "))
}

group_sql <- function(alias, term, values, keys, db) {
  kind <- value_kind(term$expr, db)
  if (kind %in% c("POSIXct", "difftime")) {
    refuse_untranslatable(term$expr)
  }
  if (kind == "character" || (kind == "numeric" && is_long_integer(keys))) {
    values <- keys
  } else if (type_of(values) == "text") {
    if (!is_spelt_as(keys, "number") && kind == "numeric") {
      refuse_changed_type(code_text(term$expr), "text", "number")
    }
    values <- utils::type.convert(keys, as.is = TRUE)
  }
  ifelse(
    is.na(keys),
    paste(alias, "IS NULL"),
    paste(alias, "=", sql_values_like(values, kind, db))
  )
}
