# The engine gives each row a key that says which case it is. R works out the
# prediction for every case, and the query looks it up.

most_sql_cases <- 2e4

augment_lazily <- function(fit, data, ..., type = "prob", alpha = 0.1) {
  check_no_dots(...)
  if (
    !inherits(fit, c("vouch_region_fit", "vouch_bin_fit")) ||
      inherits(fit, "vouch_class_fit")
  ) {
    refuse_needs_rows("This kind of fit")
  }
  db <- sql_source(data, check_data(data, lazy = TRUE, arg = "new_data"))
  spare <- kept_name(fit$columns$estimate)
  if (isTRUE(spare %in% names(db$frame))) {
    fit$columns$estimate <- spare
  }
  estimate <- fit$columns$estimate
  cases <- if (inherits(fit, "vouch_bin_fit")) {
    check_rate(alpha)
    bin_cases(fit, db, check_choice(type, c("prob", "set", "class")), alpha)
  } else {
    region_cases(fit, db)
  }
  own <- sql_keep(vapply(
    names(db$frame),
    sql_name,
    character(1),
    db,
    USE.NAMES = FALSE
  ))
  placed <- sql_select(
    c(own, vouch_region = region_sql(fit, cases$order, db)),
    db$from
  )
  keyed <- sql_select(
    c(own, sql_keep("vouch_region"), vouch_key = cases$key),
    placed
  )
  added <- vapply(
    names(cases$results),
    function(name) {
      if (name == ".region") {
        sql_lookup("vouch_region", region_names(fit$layers), db)
      } else {
        sql_lookup("vouch_key", cases$results[[name]], db)
      }
    },
    character(1)
  )
  kept <- own[!names(db$frame) %in% names(added)]
  if (estimate %in% names(added) && !is.null(spare)) {
    kept[[sql_name(spare, db)]] <- sql_name(estimate, db)
  }
  names(added) <- vapply(names(added), sql_name, character(1), db)
  asking_database(dplyr::tbl(
    db$con,
    dbplyr::sql(sql_select(c(kept, added), keyed))
  ))
}

check_case_count <- function(count) {
  if (count > most_sql_cases) {
    refuse_size(count, most_sql_cases, "cases in one query")
  }
}

#' @param values A vector with the result for each key, from 1.
#' @noRd
sql_lookup <- function(key, values, db) {
  if (is.factor(values)) {
    values <- as.character(values)
  }
  groups <- vctrs::vec_group_loc(values)
  groups <- groups[!is.na(groups$key), ]
  sql <- sql_case(
    paste0(
      key,
      " IN (",
      vapply(groups$loc, toString, ""),
      ")",
      recycle0 = TRUE
    ),
    sql_values(groups$key, db)
  )
  if (is.double(values)) sql_double(sql, db) else sql_text(sql, db)
}

#' @param order The regions, from the one that a row takes first.
#' @return SQL for each row's region, 0 for none.
#' @noRd
region_sql <- function(fit, order, db) {
  holds <- unlist(lapply(fit$layers, function(layer) {
    if (layer$kind == "condition") {
      return(to_sql(layer$terms[[1]]$expr, db))
    }
    tests <- Map(group_sql, layer$terms, layer$values, layer$keys, list(db))
    do.call(paste, c(unname(tests), sep = " AND "))
  }))
  named <- layer_columns(fit$layers)
  stray <- stray_text_sql(vapply(named, sql_name, "", db), named, db)
  sql_case(c(paste(stray, "IS NOT NULL"), holds[order]), c(0, order), "0")
}

group_sql <- function(term, values, keys, db) {
  kind <- value_kind(term$expr, db)
  if (kind == "POSIXct") {
    refuse_untranslatable(term$expr)
  }
  if (is.factor(values) || is.character(values) || kind == "character") {
    values <- if (kind == "character") {
      keys
    } else {
      utils::type.convert(keys, as.is = TRUE)
    }
  }
  x <- to_sql(term$expr, db)
  ifelse(
    is.na(keys),
    paste(x, "IS NULL"),
    paste(x, "=", sql_values(as_kind(values, kind), db))
  )
}

score_sql <- function(column, db) {
  check_number_column(column, db)
  sql <- sql_column(column, db)
  if (db$engine == "sqlite") sql_case(paste(sql, "< ''"), sql) else sql
}

#' @return A list: the regions' `order`, the SQL of the `key`, and the
#'   `results`.
#' @noRd
region_cases <- function(fit, db) {
  verdicts <- region_verdicts(fit)
  regions <- length(verdicts$status)
  labels <- length(fit$labels$levels)
  check_case_count(2 * (labels + 1) * regions)
  cases <- expand.grid(
    confidence = c(-Inf, Inf),
    label = c(NA, seq_len(labels)),
    region = c(NA, seq_len(regions))
  )
  model <- answer_sql(fit, db)
  sure <- if (!is.null(verdicts$cutoff)) {
    sql_flag(paste(
      model$confidence,
      ">=",
      sql_lookup("vouch_region", verdicts$cutoff, db)
    ))
  }
  list(
    order = order(-verdicts$rank),
    key = paste0(
      "(vouch_region * ",
      labels + 1,
      " + ",
      model$label,
      ") * 2 + 1 + ",
      sure %||% 1
    ),
    results = label_sets(
      fit$labels,
      cases$label,
      cases$region,
      region_names(fit$layers),
      verdicts$status,
      cases$confidence,
      verdicts$cutoff
    )
  )
}

#' @return A list of SQL: the code of the predicted `label`, which is 0 where it
#'   is missing or unusable, and the `confidence`.
#' @noRd
answer_sql <- function(fit, db) {
  column <- fit$columns$estimate
  probability <- function(column) {
    score <- score_sql(column, db)
    sql_case(paste(score, "BETWEEN 0 AND 1"), sql_double(score, db))
  }
  if (is.na(fit$threshold)) {
    answer <- list(label = class_sql(as.symbol(column), fit$labels, db))
  } else {
    score <- probability(column)
    sides <- paste(score, c(">", "<="), sql_number(fit$threshold, db))
    answer <- list(
      label = sql_case(sides, c(fit$labels$event, 3 - fit$labels$event), 0),
      confidence = sql_case(sides, c(score, paste("1 -", score)))
    )
  }
  if (!is.null(fit$columns$confidence)) {
    answer$confidence <- probability(fit$columns$confidence)
    answer$label <- sql_case(
      paste(answer$confidence, "IS NULL"),
      0,
      answer$label
    )
  }
  answer
}

class_sql <- function(column, labels, db) {
  kind <- value_kind(column, db)
  text <- union(labels$levels, if (labels$zero_one) names(zero_one))
  values <- switch(
    kind,
    character = text,
    logical = as.logical(text),
    suppressWarnings(as.double(text))
  )
  known <- !is.na(values)
  sql_case(
    paste(
      to_sql(column, db),
      "=",
      sql_values(values[known], db),
      recycle0 = TRUE
    ),
    match_labels(text[known], labels),
    0
  )
}

bin_cases <- function(fit, db, type, alpha) {
  slots <- 2 * nrow(fit$edges)
  check_case_count(slots)
  score <- score_sql(fit$columns$estimate, db)
  outside <- slots + 1
  searches <- vapply(
    split(seq_len(nrow(fit$edges)), fit$edges$region),
    function(at) {
      tests <- paste(
        score,
        c("<", "<="),
        rep(sql_values(fit$edges$value[at], db), each = 2)
      )
      sql_search(
        tests,
        c(outside, seq(2 * at[[1]] - 1, 2 * max(at) - 1), outside)
      )
    },
    character(1)
  )
  limits <- limits_at(slot_limits(fit), c(seq_len(slots), NA, NA))
  limits$missing <- seq_len(slots + 2) == slots + 2
  limits$outside <- seq_len(slots + 2) > slots
  list(
    order = seq_along(searches),
    key = sql_case(
      c(paste(score, "IS NULL"), paste("vouch_region =", seq_along(searches))),
      c(slots + 2, searches),
      outside
    ),
    results = shape_limits(fit, limits, type, alpha)
  )
}
