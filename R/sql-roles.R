#' A table of a database's rows as an outcome sees them
#'
#' @param keys A named character vector of SQL to keep.
#' @param roles The names of the roles that are wanted; none is derived.
#' @return A list like [open_database()]'s. Its columns are the keys, the roles
#'   as numbers, the count `w`, and any weight `u` and cluster `id`.
#' @noRd
role_table <- function(source, outcome, keys, roles) {
  db <- source$db
  columns <- source$columns
  numbers <- c(
    vapply(outcome$roles[roles], number_sql, "", db),
    w = sql_size(columns$counts, db),
    u = if (!is.null(columns$weights)) {
      sql_double(sql_column(columns$weights, db), db)
    }
  )
  id <- if (!is.null(columns$cluster)) sql_id(columns$cluster, db)
  table_of_numbers(
    db,
    sql_keep(names(numbers)),
    sql_select(c(keys, numbers, id = id), db$from)
  )
}

#' Fetch the distinct rows, for work that ranks or fits them
#'
#' @inheritParams role_table
#' @param units A flag: must clusters and weights be kept apart?
#' @param part An expression, whose values the rows get under that name; or
#'   `NULL`.
#' @return A list of a `source` in memory, and its `outcome`.
#' @noRd
fetch_rows <- function(
  source,
  outcome,
  layers,
  roles = character(),
  units = TRUE,
  part = NULL
) {
  if (has_strata(source)) {
    outcome <- with_roles(outcome, stratum = source$sampling$held$strata$expr)
    source$sampling$held$strata$expr <- quote(stratum)
    roles <- c(roles, "stratum")
  }
  keys <- c(
    layer_sql(layers, source$db),
    part = if (!is.null(part)) to_sql(part, source$db)
  )
  table <- role_table(source, outcome, keys, roles)
  kept <- c(
    names(keys),
    roles,
    if (units && !is.null(source$columns$cluster)) "id",
    if (units && !is.null(source$columns$weights)) "u"
  )
  sums <- c(w = sql_double("SUM(w)", table))
  found <- sql_fetch_groups(
    sql_group(c(sql_keep(kept), sums), table$from, kept),
    table
  )
  fetched_rows(found, source, outcome, layers, roles, summed = FALSE)
}

#' A source's rows in memory, which are fetched if they are in a database
#'
#' @inheritParams fetch_rows
#' @return A list of the `source`, its `outcome` and the `values` of its roles.
#' @noRd
rows_in_memory <- function(source, outcome, layers, roles, units = TRUE) {
  rows <- if (is.null(source$db)) {
    list(source = source, outcome = outcome)
  } else {
    fetch_rows(source, outcome, layers, roles, units)
  }
  c(rows, list(values = role_values(rows$outcome, rows_of(rows$source))))
}

#' @param found A data frame of groups: their terms, their `roles`, their count
#'   `w`, and any `u` and `id`.
#' @inheritParams placed_terms
#' @return A list of a `source` in memory, and its `outcome`.
#' @noRd
fetched_rows <- function(found, source, outcome, layers, roles, summed) {
  check_all_counted(sum(found$w), source)
  flags <- roles %in%
    names(Filter(
      function(x) value_kind(x, source$db) == "logical",
      outcome$roles
    ))
  values <- Map(as.vector, found[roles], ifelse(flags, "logical", "double"))
  values$part <- found[["part"]]
  list(
    source = new_source(
      vctrs::new_data_frame(values, n = nrow(found)),
      as.double(found$w),
      found[["u"]],
      if (!is.null(found[["id"]])) cpp_encode(as_plain(found$id, "id"))$codes,
      source$columns,
      source$sampling,
      placed = placed_terms(found, layers, source$db, summed),
      recipe = source$recipe
    ),
    outcome = new_outcome(
      outcome$columns,
      outcome$labels,
      rlang::syms(rlang::set_names(roles)),
      outcome$derived
    )
  )
}

# Every complete row is in some group of every query.
check_all_counted <- function(n, source) {
  if (!isTRUE(all.equal(n, source$n, tolerance = 1e-14))) {
    refuse(
      "database",
      c(
        "The table changed while it was being counted: it had {before} complete
         rows, and then {after}.",
        i = "Store it first, with {.fn dplyr::compute}."
      ),
      before = format_count(source$n),
      after = format_count(n)
    )
  }
}
