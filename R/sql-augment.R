augment_lazily <- function(fit, data, ...) {
  db <- open_database(data, check_data(data, lazy = TRUE, arg = "new_data"))
  query <- answer_query(fit, db, names(db$frame), ...)
  scored <- asking_database(dplyr::tbl(db$con, dbplyr::sql(query)), db$dialect)
  dplyr::group_by(scored, !!!rlang::syms(group_columns(data)))
}

#' The query that adds a fit's answers to a table
#'
#' @param db A list from [new_db()].
#' @param keep The names of the table's columns to keep; or `NULL` for all, of
#'   a table that is not seen.
#' @param ... The further arguments of `predict()`.
#' @noRd
answer_query <- function(fit, db, keep, ...) {
  aside <- fit[["aside"]] %||% aside_names(fit)
  own <- names(db$frame)
  db <- with_inputs_restored(new_table(NULL, db$frame, db), aside)$db
  db <- with_sql_estimates(fit, db)
  answers <- sql_answers(fit, db, ...)
  ours <- c(names(answers$columns), if (!isTRUE(answers$unnamed)) ".region")
  aside <- aside[names(aside) %in% own & !aside %in% own]
  if (is.null(keep) && any(tolower(own) %in% c(ours, ".region"))) {
    keep <- own
  }
  aside <- aside[names(aside) %in% ours]
  named <- function(sql, names) {
    paste(sql, "AS", sql_name(names, db), recycle0 = TRUE)
  }
  # Most engines take two names that differ only in case for one.
  kept <- keep[!tolower(keep) %in% c(ours, group_aliases(fit$layers))]
  columns <- answers$columns
  from <- region_query(fit$layers, answers$order, db, if (is.null(keep)) ours)
  if (".pred_class" %in% names(columns)) {
    from <- sql_step(
      c("*", paste(columns[[".pred_class"]], "AS", class_sql(db))),
      from
    )
    columns[[".pred_class"]] <- class_sql(db)
    columns <- columns[!is.null(keep) | names(columns) != ".pred_class"]
  }
  sql_step(
    c(
      if (is.null(keep)) "*" else sql_name(kept, db),
      named(columns, names(columns)),
      named(sql_name(names(aside), db), aside),
      if (!is.null(keep) && ".region" %in% ours) {
        named(region_sql(db), ".region")
      }
    ),
    from
  )
}

#' @return The table, with the estimates that a fit's recipe works out.
#' @noRd
with_sql_estimates <- function(fit, db) {
  table <- c(new_table(NULL, db$frame, db), scored = TRUE)
  readings <- fit[["recipe"]]$estimates
  values <- lapply(unname(readings), function(reading) {
    estimate_values(reading, table)[reading$name]
  })
  values <- unlist(values, recursive = FALSE)
  db <- with_sql_columns(db, vapply(values, to_sql, "", db))
  for (name in names(Filter(
    function(x) value_kind(x, db) == "character",
    values
  ))) {
    db$frame[[name]] <- character()
  }
  db
}

#' @param columns A character vector of SQL.
#' @param from A query.
#' @return A query with a line for each column.
#' @noRd
sql_step <- function(columns, from) {
  paste0(
    "SELECT\n  ",
    paste(columns, collapse = ",\n  "),
    "\nFROM (\n",
    from,
    "\n) AS q"
  )
}

#' @param order The regions, from the one that a row takes first.
#' @param added To take all the columns of a table that is not seen: the names
#'   of those that will be added to them. Else `NULL`.
#' @return A query of a table's columns, and of each row's region.
#' @noRd
region_query <- function(layers, order, db, added = NULL) {
  aliases <- group_aliases(layers)
  own <- sql_name(setdiff(names(db$frame), c(aliases, names(db$computed))), db)
  from <- db$from
  if (!is.null(added)) {
    own <- "*"
    from <- db$dialect$without(
      from,
      sql_name(union(added, c(".region", aliases)), db)
    )
  }
  terms <- lapply(seq_along(layers), function(i) {
    group_terms(layers[[i]], i, db)
  })
  worked <- unlist(lapply(terms, `[[`, "worked"))
  # Left to itself, an engine would write each step out again in every use of
  # it.
  step <- function(columns, from) {
    query <- sql_step(c(own, columns), from)
    if (length(order) > 8) paste(query, db$dialect$fence) else query
  }
  if (length(worked) > 0) {
    from <- step(paste(worked, "AS", names(worked)), from)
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
  step(paste(region, "AS", region_sql(db)), from)
}

#' @param i The layer's number.
#' @return A character vector: the name under which a query works out each of a
#'   layer's grouping variables, or `NA` for one that is a column.
#' @noRd
group_alias <- function(layer, i) {
  long <- vapply(layer$terms, function(term) is.call(term$expr), NA)
  aliases <- sprintf("vouch_%d_%d", i, seq_along(long))
  replace(aliases, !long | layer$kind != "groups", NA)
}

group_aliases <- function(layers) {
  setdiff(unlist(Map(group_alias, layers, seq_along(layers))), NA)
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
  aliases <- group_alias(layer, i)
  list(
    sql = aliases %|% unname(sql),
    worked = rlang::set_names(sql[!is.na(aliases)], aliases[!is.na(aliases)])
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
