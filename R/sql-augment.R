augment_lazily <- function(fit, data, ...) {
  db <- open_database(data, check_data(data, lazy = TRUE, arg = "new_data"))
  spare <- kept_name(fit$columns$estimate)
  if (isTRUE(spare %in% names(db$frame))) {
    fit$columns$estimate <- spare
  }
  estimate <- fit$columns$estimate
  cases <- sql_cases(fit, db, ...)
  own <- sql_keep(vapply(names(db$frame), sql_name, "", db, USE.NAMES = FALSE))
  # Left to itself, an engine would write each step out again in every use of
  # it.
  step <- function(columns, from) {
    query <- sql_select(c(own, columns), from)
    if (length(cases$order) > 8) paste(query, db$dialect$fence) else query
  }
  terms <- placing_sql(fit$layers, db)
  placed <- step(
    c(vouch_region = region_sql(fit$layers, cases$order, db)),
    step(terms, db$from)
  )
  keyed <- step(c(sql_keep("vouch_region"), vouch_key = cases$key), placed)
  added <- vapply(
    names(cases$results),
    function(name) {
      if (name == ".region") {
        sql_lookup("vouch_region", region_names(fit$layers), db)
      } else {
        sql_lookup("vouch_key", cases$results[[name]], db)
      }
    },
    ""
  )
  kept <- own[!names(db$frame) %in% names(added)]
  if (isTRUE(estimate %in% names(added)) && !is.null(spare)) {
    kept[[sql_name(spare, db)]] <- sql_name(estimate, db)
  }
  names(added) <- vapply(names(added), sql_name, "", db)
  scored <- asking_database(
    dplyr::tbl(db$con, dbplyr::sql(sql_select(c(kept, added), keyed))),
    db$dialect
  )
  dplyr::group_by(scored, !!!rlang::syms(group_columns(data)))
}

#' @return The SQL of each grouping variable, named as [region_sql()] knows it.
#' @noRd
placing_sql <- function(layers, db) {
  unlist(lapply(seq_along(layers), function(i) {
    if (layers[[i]]$kind == "groups") {
      sql <- vapply(layers[[i]]$terms, term_sql, "", db)
      rlang::set_names(sql, group_aliases(i, sql))
    }
  }))
}

group_aliases <- function(layer, terms) {
  sprintf("vouch_%d_%d", layer, seq_along(terms))
}

#' @param order The regions, from the one that a row takes first.
#' @return SQL for each row's region, 0 for none.
#' @noRd
region_sql <- function(layers, order, db) {
  holds <- unlist(lapply(seq_along(layers), function(i) {
    layer <- layers[[i]]
    if (layer$kind == "condition") {
      return(term_sql(layer$terms[[1]], db))
    }
    tests <- Map(
      group_sql,
      group_aliases(i, layer$terms),
      layer$terms,
      layer$values,
      layer$keys,
      list(db)
    )
    do.call(paste, c(unname(tests), sep = " AND "))
  }))
  stray <- stray_text_sql(layer_columns(layers), db)
  sql_case(c(paste(stray, "IS NOT NULL"), holds[order]), c(0, order), "0")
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
