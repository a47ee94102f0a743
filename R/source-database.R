#' Check a database table, and leave its complete rows there
#'
#' @param db A list from [open_database()].
#' @param needed The names of the columns that every row must have.
#' @param also The names of further columns that the queries will use.
#' @inheritParams read_frame
#' @inheritParams sql_census
#' @return A list from [new_source()].
#' @noRd
read_database <- function(
  db,
  needed,
  na_rm,
  values,
  also,
  columns,
  sampling,
  may_be_empty,
  notes,
  cautions,
  recipe,
  hopeful = FALSE
) {
  for (column in c(columns$counts, columns$weights)) {
    check_number_column(column, db)
  }
  computed <- Filter(function(term) is.call(term$expr), values)
  db <- with_sql_columns(db, vapply(computed, value_sql, "", db))
  census <- sql_census(
    db,
    union(needed, names(values)),
    # The values of an amount are not listed, as labels are.
    columns[
      !is_amount(list(recipe = recipe)) |
        names(columns) %in% c("counts", "cluster", "time")
    ],
    c(also, term_columns(computed)),
    hopeful
  )
  specimens <- new_source(census$specimens, db = db)
  if (!is.null(columns$counts)) {
    check_counts(census$counts, columns$counts, specimens)
  }
  check_dropped(census$dropped, na_rm, where_bad(TRUE, specimens))
  complete <- sql_filter(db, census$conditions, c(needed, columns$counts))
  n <- max(
    sql_totals(sql_count(columns$counts, db), complete)[[1]],
    0,
    na.rm = TRUE
  )
  if (n > 0 || !may_be_empty) {
    check_some_rows(n)
  }
  new_source(
    NULL,
    specimens = census$specimens,
    columns = columns,
    sampling = seen_sampling(
      sampling,
      columns,
      read_weights(specimens, columns$weights, sampling),
      estimated = !is.null(columns$weights) &&
        sql_seem_estimated(columns$weights, sampling$max_weight, complete)
    ),
    n = n,
    dropped = census$dropped,
    given = db$frame,
    db = sql_filter(complete, census$usual),
    notes = notes,
    cautions = c(
      cautions,
      check_lost_truths(census$dropped, n, columns),
      check_sql_ids(columns$cluster, census$specimens, complete)
    ),
    original = census$specimens,
    recipe = recipe
  )
}

#' Check the ids of clusters, as [cluster_codes()] does in memory
#'
#' @param name A string, or `NULL`.
#' @return A string from [caution()], or `NULL`.
#' @noRd
check_sql_ids <- function(name, specimens, db) {
  if (is.null(name)) {
    return(NULL)
  }
  if (rlang::is_bare_double(db$frame[[name]])) {
    check_exact_ids(as.double(specimens[[name]]), name)
  }
  if (type_of(db$frame[[name]]) != "text") {
    return(NULL)
  }
  id <- sql_id(name, db)
  spellings <- fill("COUNT(DISTINCT ?)", c(id, fill("LOWER(TRIM(?))", id)))
  if (diff(sql_totals(spellings, db)) < 0) {
    caution(
      "lookalike_groups",
      c(
        "Ids in {.field {name}} differ only in case or spaces, and are separate
         clusters.",
        i = "If they are one, use {.code tolower(trimws(x))}."
      ),
      name = name
    )
  }
}

sql_seem_estimated <- function(name, most, db) {
  weight <- sql_double(sql_column(name, db), db)
  at_most <- sql_flag(paste(weight, "=", sql_number(most, db)))
  totals <- sql_totals(sprintf(c("AVG(%s)", "SUM(%s)"), c(weight, at_most)), db)
  first <- sql_fetch(sql_select(c(w = weight), db$from), db, 999)$w
  seem_estimated(first, totals[[1]], max(totals[[2]], 0, na.rm = TRUE))
}

#' @export
placeable_rows.vouch_database_source <- function(source, layers) {
  fetch_rows(source, no_outcome(), layers, units = FALSE)$source
}

#' @export
distinct_values.vouch_database_source <- function(source, names) {
  db <- source$db
  keys <- numbered(vapply(names, sql_id, "", db), "v")
  found <- sql_fetch_groups(
    sql_group(sql_keep(names(keys)), sql_select(keys, db$from), names(keys)),
    db
  )
  vctrs::new_data_frame(rlang::set_names(Map(as_plain, found, names), names))
}

#' @export
sum_rows.vouch_database_source <- function(source, exprs) {
  db <- source$db
  each <- vapply(exprs, number_sql, "", db)
  size <- sql_size(source$columns$counts, db)
  sums <- sql_totals(sprintf("SUM(%s * %s)", sql_double(each, db), size), db)
  rlang::set_names(sums %|% 0, names(exprs))
}

#' @export
column_range.vouch_database_source <- function(source, name) {
  db <- source$db
  column <- sql_column(name, db)
  # SQLite's stray text, which is refused later, sorts above every number.
  if (db$dialect$loose) {
    column <- sql_case(paste(column, "< ''"), column)
  }
  sql_totals(fill(c("MIN(?)", "MAX(?)"), column), db) %|% c(Inf, -Inf)
}

#' @export
count_distinct.vouch_database_source <- function(source, names) {
  db <- source$db
  keys <- numbered(vapply(names, sql_id, "", db), "v")
  groups <- sql_group(
    sql_keep(names(keys)),
    sql_select(keys, db$from),
    names(keys)
  )
  sql_totals("COUNT(*)", db, groups)
}
