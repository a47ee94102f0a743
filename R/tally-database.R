# One query groups a table's rows by all that the result depends on. Each group
# comes back as one row with a count, and goes on as rows in memory do.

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
  numeric <- is.numeric(get_column(frame, columns$estimate))
  rows <- sql_select(
    c(
      terms,
      truth = sql_column(columns$truth, db),
      score = sql_column(columns$estimate, db),
      weight_sql(columns$counts, db),
      stray_text_sql(c(unlist(columns), layer_columns(layers)), db)
    ),
    db$from
  )
  plan <- if (!numeric) {
    list(from = rows, keys = "score", score = "score")
  } else if (is.list(scores)) {
    bin_query(
      rows,
      names(terms),
      scores,
      value_kind(as.symbol(columns$truth), db),
      db
    )
  } else {
    threshold_query(rows, scores, db)
  }
  found <- run_counts(plan, names(terms), !is.null(columns$counts), db)
  check_stray_text(found)
  if (numeric && !is.list(scores)) {
    found$score <- stand_in_scores(found$score, scores)
  }
  counted_rows(found, columns, layers, frame, exact_groups = plan$ranked)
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
stray_text_sql <- function(names, db) {
  names <- Filter(function(name) is.numeric(db$frame[[name]]), unique(names))
  if (db$engine != "sqlite" || length(names) == 0) {
    return(c(stray = "0"))
  }
  sql <- vapply(names, sql_name, character(1), db)
  c(stray = sql_case(paste(sql, ">= ''"), sql_values(names, db)))
}

check_stray_text <- function(found) {
  if (is.character(found$stray) && !all(is.na(found$stray))) {
    refuse(
      "scores",
      c(
        "{.field {column}} is a column of numbers that also holds text.",
        i = "Store a missing value as NULL, not as empty text, and use decimal points."
      ),
      column = stats::na.omit(found$stray)[[1]]
    )
  }
}

# Whole numbers stay, since they may be classes. Any other score only tells its
# side of 0, the threshold and 1.
threshold_query <- function(rows, threshold, db) {
  side <- sql_case(
    c(
      "score > 0 AND score < 1",
      "score = ROUND(score)",
      "score < 0",
      "score > 1"
    ),
    c(
      sql_case(
        paste("score >", sql_number(threshold %|% 0.5, db)),
        "0.75",
        "0.25"
      ),
      "score",
      "-0.5",
      "1.5"
    )
  )
  side <- sql_double(side, db)
  list(from = rows, keys = side, score = side)
}

stand_in_scores <- function(score, threshold) {
  threshold <- threshold %|% 0.5
  sides <- match(score, c(0.25, 0.75))
  ifelse(
    is.na(sides),
    as.double(score),
    c(threshold / 2, (1 + threshold) / 2)[sides]
  )
}

run_counts <- function(plan, terms, weighted, db) {
  totals <- c(
    score = plan$score,
    stray = "MAX(stray)",
    n = sql_double(if (weighted) "SUM(w)" else "COUNT(*)", db),
    whole = if (weighted) {
      paste0("MIN(", sql_flag("w >= 0 AND w = ROUND(w)"), ")")
    }
  )
  query <- paste(
    sql_select(c(sql_keep(c(terms, "truth")), totals), plan$from),
    "GROUP BY",
    toString(c(terms, "truth", plan$keys)),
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
  found$n[which(found$whole == 0)] <- NA
  found
}

#' @param exact_groups A flag, or `NULL`: did the engine rank rows within groups,
#'   so that its groups must be R's?
#' @noRd
counted_rows <- function(found, columns, layers, frame, exact_groups) {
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
    isTRUE(exact_groups) &&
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
  if (is.symbol(term$expr)) {
    return(conform_logical(x, term$types[[1]]))
  }
  kind <- value_kind(term$expr, list(frame = frame))
  if (kind == "logical") conform_logical(x, logical()) else x
}
