# One query groups a table's rows by all that the result depends on. Each group
# comes back as a row with a count, and goes on as rows in memory do.

most_groups <- 4e6

#' Count a database table
#'
#' @param scores How the estimate will be used: a threshold, or a list from
#'   [plan_binning()].
#' @return A list from [new_rows()], with the values of the `terms`.
#' @noRd
read_counted <- function(data, frame, columns, layers, scores) {
  db <- sql_source(data, frame)
  terms <- layer_sql(layers, db)
  named <- c(layer_columns(layers), columns$counts)
  stray <- stray_text_sql(vapply(named, sql_name, "", db), named, db)
  rows <- sql_select(
    c(
      terms,
      truth = sql_column(columns$truth, db),
      score = sql_column(columns$estimate, db),
      weight_sql(columns$counts, db),
      stray = stray
    ),
    db$from
  )
  count <- function(plan) {
    run_counts(plan, names(terms), columns, stray != "NULL", db)
  }
  found <- if (!is.numeric(get_column(frame, columns$estimate))) {
    count(list(from = rows, keys = "score", totals = c(score = "score")))
  } else if (is.list(scores)) {
    count(bin_query(
      rows,
      names(terms),
      scores,
      value_kind(as.symbol(columns$truth), db),
      db
    ))
  } else {
    count_sides(
      count,
      rows,
      scores,
      !is.null(columns$counts),
      db
    )
  }
  # SQLite types each value apart, so a column of integers may hold fractions.
  if (
    is.integer(frame[[columns$estimate]]) &&
      rlang::is_integerish(found$score, finite = NULL)
  ) {
    found$score <- as.integer(found$score)
  }
  counted_rows(
    found,
    columns,
    layers,
    frame,
    ranked = is.list(scores) && is.null(scores$breaks)
  )
}

#' @return The SQL of each term, named t1, t2 and so on. A condition is 0 or 1.
#' @noRd
layer_sql <- function(layers, db) {
  sql <- unlist(lapply(layers, function(layer) {
    vapply(
      layer$terms,
      function(term) {
        sql <- to_sql(term$expr, db)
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
  rlang::set_names(sql, paste0("t", seq_along(sql), recycle0 = TRUE))
}

weight_sql <- function(counts, db) {
  if (is.null(counts)) {
    return(c(w = "1"))
  }
  check_number_column(counts, db)
  c(w = sql_double(sql_column(counts, db), db))
}

# SQLite lets a numeric column hold text, such as '' from a file, and holds any
# text to be above every number.
#' @return SQL for the name of a column whose `values` are such text, or NULL.
#' @noRd
stray_text_sql <- function(values, names, db) {
  risky <- db$engine == "sqlite" &
    vapply(db$frame[names], is.numeric, logical(1))
  sql_case(paste(values, ">= ''")[which(risky)], sql_values(names[risky], db))
}

#' @param plan A list: the query to count `from`, and any condition `where`;
#'   further grouping `keys`; `totals`; and `pooled`, if the truth is no key.
#' @noRd
run_counts <- function(plan, terms, columns, may_stray, db) {
  keys <- c(terms, if (is.null(plan$pooled)) "truth")
  # The highest score of a group is text if any is.
  stray <- if (is.null(plan$pooled)) {
    stray_text_sql(
      c("truth", "MAX(score)"),
      c(columns$truth, columns$estimate),
      db
    )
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
  query <- paste(
    sql_select(c(sql_keep(keys), totals), plan$from),
    if (!is.null(plan$where)) paste("WHERE", plan$where),
    "GROUP BY",
    toString(c(keys, plan$keys)),
    "LIMIT",
    sql_quote(as.integer(most_groups + 1), db)
  )
  found <- asking_database(DBI::dbGetQuery(db$con, query))
  if (!is.data.frame(found)) {
    refuse("database", "The database could not run the query.")
  }
  if (nrow(found) > most_groups) {
    refuse_size(nrow(found), most_groups, "groups or more")
  }
  if (!all(is.na(found$stray))) {
    refuse(
      "scores",
      c(
        "{.field {column}} is a column of numbers that also holds text.",
        i = "Store a missing value as NULL, not as empty text, and use
             decimal points."
      ),
      column = stats::na.omit(found$stray)[[1]]
    )
  }
  found$n[which(found$whole == 0)] <- NA
  found[!names(found) %in% c("stray", "whole")]
}

#' @param ranked A flag: did the engine rank rows within groups,
#'   so that its groups must be R's?
#' @noRd
counted_rows <- function(found, columns, layers, frame, ranked) {
  values <- list(found$truth, found$score, found$n)
  names(values) <- c(
    columns$truth,
    columns$estimate,
    columns$counts %||% "(rows)"
  )
  rows <- new_rows(
    vctrs::new_data_frame(Map(as_plain, values, names(values))),
    counted = TRUE
  )
  terms <- layer_terms(layers)
  grouping <- rep(
    vapply(layers, `[[`, "", "kind") == "groups",
    lengths(lapply(layers, `[[`, "terms"))
  )
  rows$terms <- vctrs::new_data_frame(
    rlang::set_names(
      Map(restore_term, found[seq_along(terms)], terms, grouping, list(frame)),
      vapply(terms, term_key, character(1))
    ),
    n = nrow(found)
  )
  if (
    ranked &&
      vctrs::vec_unique_count(rows$terms) !=
        vctrs::vec_unique_count(group_keys(rows$terms))
  ) {
    refuse(
      "regions",
      "Some groups differ only by rounding error; round them in the table."
    )
  }
  with_counts(rows, names(values)[[3]])
}

#' Give a term's values from the engine the type that R would have given them
#' @noRd
restore_term <- function(x, term, grouping, frame) {
  x <- as_plain(x, code_text(term$expr))
  if (!grouping) {
    return(conform_logical(x, logical()))
  }
  type <- term_values(term, new_rows(frame))
  if (is.factor(type)) {
    return(if (nlevels(type) == 0) factor(x) else conform_factor(x, type))
  }
  if (inherits(type, "Date") && is.numeric(x)) {
    return(.Date(as.double(x)))
  }
  if (is.symbol(term$expr)) {
    return(conform_logical(x, term$types[[1]]))
  }
  kind <- value_kind(term$expr, list(frame = frame))
  if (kind == "logical") conform_logical(x, logical()) else x
}
