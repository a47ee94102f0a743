# One query groups a table's rows by all that their labels and regions depend
# on. Each group comes back with its count, and goes on as rows in memory do.

# Engines allow only so many columns in a query.
most_sql_terms <- 1000

#' Count a database table
#'
#' @param db A list from [sql_source()].
#' @param scores A threshold, a list from [plan_binning()], or `NULL`.
#' @return A list from [new_rows()], with the values of the `terms`. Where only
#'   a score's `side` of the threshold is known, the score is `NA`.
#' @noRd
read_counted <- function(db, columns, layers, scores) {
  terms <- layer_sql(layers, db)
  named <- c(layer_columns(layers), columns$counts)
  stray <- stray_text_sql(vapply(named, sql_name, "", db), named, db)
  given <- function(name) if (is.null(name)) "1" else sql_column(name, db)
  rows <- sql_select(
    c(
      terms,
      truth = given(columns$truth),
      score = given(columns$estimate),
      weight_sql(columns$counts, db),
      stray = stray
    ),
    db$from
  )
  count <- function(plan) {
    run_counts(plan, names(terms), columns, stray != "NULL", db)
  }
  type <- if (!is.null(columns$estimate)) get_column(db$frame, columns$estimate)
  found <- if (!is.numeric(type)) {
    count(list(from = rows, keys = "score", totals = c(score = "score")))
  } else if (is.list(scores)) {
    kind <- value_kind(as.symbol(columns$truth), db)
    count(bin_query(rows, names(terms), scores, kind, db))
  } else {
    count_sides(count, rows, scores, !is.null(columns$counts), db)
  }
  # SQLite types each value apart, so a column of integers may hold fractions.
  if (is.integer(type) && rlang::is_integerish(found$score, finite = NULL)) {
    found$score <- as.integer(found$score)
  }
  ranked <- is.list(scores) && is.null(scores$breaks)
  counted_rows(found, columns, layers, db, ranked)
}

#' @return The SQL of each term, named t1, t2 and so on. A condition is 0 or 1.
#' @noRd
layer_sql <- function(layers, db) {
  size <- length(layer_terms(layers))
  if (size > most_sql_terms) {
    refuse_size(
      size,
      most_sql_terms,
      "conditions in one query",
      "Make the regions a column, and use regions_by()."
    )
  }
  sql <- unlist(lapply(layers, function(layer) {
    vapply(
      layer$terms,
      function(term) {
        sql <- term_sql(term, db)
        if (layer$kind == "groups") {
          return(sql)
        }
        switch(
          value_kind(term$expr, db),
          logical = sql_flag(sql),
          numeric = paste0("COALESCE(", sql, ", 0)"),
          sql
        )
      },
      character(1)
    )
  }))
  rlang::set_names(c(character(), sql), sprintf("t%d", seq_along(sql)))
}

weight_sql <- function(counts, db) {
  if (is.null(counts)) {
    return(c(w = "1"))
  }
  check_number_column(counts, db)
  c(w = sql_double(sql_column(counts, db), db))
}

#' @param plan A list: the query to count `from`, and any condition `where`;
#'   further grouping `keys`; `totals`; and `pooled`, if the truth is no key.
#' @noRd
run_counts <- function(plan, terms, columns, may_stray, db) {
  keys <- c(terms, if (is.null(plan$pooled)) "truth")
  # The highest score of a group is text if any is.
  stray <- if (is.null(plan$pooled)) {
    named <- c(truth = columns$truth, "MAX(score)" = columns$estimate)
    stray_text_sql(names(named), unname(named), db)
  } else {
    "NULL"
  }
  weighted <- !is.null(columns$counts)
  totals <- c(
    plan$totals,
    stray = if (may_stray) {
      paste0("COALESCE(MAX(stray), ", stray, ")")
    } else {
      stray
    },
    n = sql_double(if (weighted) "SUM(w)" else "COUNT(*)", db),
    whole = if (weighted) {
      paste0("MIN(", sql_flag("w >= 0 AND w = ROUND(w)"), ")")
    }
  )
  found <- sql_fetch_groups(
    sql_group(
      c(sql_keep(keys), totals),
      plan$from,
      c(keys, plan$keys),
      plan$where
    ),
    db
  )
  if (!all(is.na(found$stray))) {
    refuse_stray_text(stats::na.omit(found$stray)[[1]])
  }
  found$n[which(found$whole == 0)] <- NA
  found[!names(found) %in% c("stray", "whole")]
}

refuse_stray_text <- function(column) {
  refuse(
    "scores",
    c(
      "{.field {column}} is a column of numbers that also holds text.",
      i = "Store a missing value as NULL, not as empty text, and use decimal
           points."
    ),
    column = column
  )
}

counted_rows <- function(found, columns, layers, db, ranked) {
  values <- list(found$truth, found$score, found$n)
  names(values) <- c(
    columns$truth %||% "(truth)",
    columns$estimate %||% "(estimate)",
    columns$counts %||% "(rows)"
  )
  rows <- grouped_rows(
    vctrs::new_data_frame(Map(as_plain, values, names(values))),
    found,
    layers,
    db,
    ranked
  )
  if (!is.null(found[["side"]])) {
    rows[c("side", "sided")] <- list(found$side, columns$estimate)
  }
  rows$score_sum <- found[["score_sum"]]
  read_counts(rows, names(values)[[3]])
}

#' @param found What a query gave, with the terms first.
#' @param distinct A flag: did the engine rank or sum rows within its groups, so
#'   that they must be R's?
#' @return A list from [new_rows()], with the values of the `terms`.
#' @noRd
grouped_rows <- function(frame, found, layers, db, distinct) {
  rows <- new_rows(frame, counted = TRUE)
  terms <- layer_terms(layers)
  grouping <- rep(
    vapply(layers, `[[`, "", "kind") == "groups",
    lengths(lapply(layers, `[[`, "terms"))
  )
  values <- Map(
    restore_term,
    found[seq_along(terms)],
    terms,
    grouping,
    list(db)
  )
  rows$terms <- vctrs::new_data_frame(
    rlang::set_names(values, vapply(terms, term_key, "")),
    n = nrow(found)
  )
  merged <- distinct &&
    vctrs::vec_unique_count(rows$terms) !=
      vctrs::vec_unique_count(group_keys(rows$terms))
  if (merged && length(terms) > 0) {
    refuse(
      "regions",
      "Some groups differ only by rounding error or in how an accent is stored;
       make them alike in the table."
    )
  }
  rows
}

#' Give a term's values from the engine the type that R would have given them
#' @noRd
restore_term <- function(x, term, grouping, db) {
  name <- code_text(term$expr)
  if (rlang::is_bare_double(x) && any(abs(x[is.finite(x)]) >= 2^53)) {
    refuse(
      "types",
      c(
        "The driver gave {.field {name}} as doubles, which cannot tell 64-bit
         integers this large apart.",
        i = "Cast it to text with {.fn dplyr::mutate}."
      ),
      name = name
    )
  }
  x <- as_plain(x, name)
  if (grouping) {
    restore_groups(x, term, db$frame)
  } else {
    conform_logical(x, logical())
  }
}

restore_groups <- function(x, term, frame) {
  type <- term_values(term, new_rows(frame))
  if (is.factor(type)) {
    known <- nlevels(type) > 0
    name <- code_text(term$expr)
    return(if (known) conform_factor(as_text(x), type, name) else factor(x))
  }
  dated <- is.symbol(term$expr) && inherits(term$types[[1]], "Date")
  if (any(dated, inherits(type, "Date")) && is.numeric(x)) {
    return(.Date(as.double(x)))
  }
  if (is.symbol(term$expr)) {
    return(conform_logical(x, term$types[[1]]))
  }
  kind <- value_kind(term$expr, list(frame = frame))
  if (kind == "logical") conform_logical(x, logical()) else x
}
