# A query groups rows by the terms of their regions. The groups come back as
# rows in memory, which R places in the regions.

# Engines allow only so many columns in a query.
most_sql_terms <- 1000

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
  numbered(sql, "t")
}

#' @param found What a query gave, with the terms of `layers` first.
#' @param summed A flag: did the engine rank or sum rows within its groups, so
#'   that those must be R's groups too?
#' @return A data frame of the terms' values, for [new_source()].
#' @noRd
placed_terms <- function(found, layers, db, summed) {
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
  placed <- vctrs::new_data_frame(
    rlang::set_names(values, vapply(terms, term_key, "")),
    n = nrow(found)
  )
  merged <- summed &&
    vctrs::vec_unique_count(placed) !=
      vctrs::vec_unique_count(group_keys(placed))
  if (merged) {
    refuse(
      "regions",
      "Some groups differ only by rounding error or in how an accent is stored;
       make them alike in the table."
    )
  }
  placed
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
  type <- term_values(term, new_source(frame))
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
