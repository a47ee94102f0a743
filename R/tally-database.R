# Past this many distinct values of units, the engine rounds them onto a grid.
most_exact_entries <- 2e5
grid_points_a_side <- 2^14

#' @export
tally_regions.vouch_lazy_rows <- function(rows, layers, metrics) {
  whole <- !vapply(metrics, function(metric) is.null(metric$statistic), NA)
  if (any(whole)) {
    return(tally_regions(collect_scores(rows, layers), layers, metrics))
  }
  counted <- is_plain(rows$columns) &&
    identical(layers, rows$layers) &&
    all(vapply(metrics, uses_outcomes_only, NA))
  if (counted) {
    return(NextMethod())
  }
  parts <- vector("list", length(layers))
  for (i in seq_along(layers)) {
    parts[[i]] <- query_layer(rows, layers[[i]], metrics)
    layers[[i]] <- parts[[i]]$layer
  }
  check_region_list(layers)
  c(list(layers = layers), stack_counts(parts))
}

#' @param split `NULL`, or a list of the `sql` of a code within each region and
#'   its `size`; the cells are then those codes, region by region.
#' @return A list of the `layer`, its `outcomes` and its `tallies`.
#' @noRd
query_layer <- function(rows, layer, metrics, split = NULL) {
  db <- rows$db
  keys <- c(layer_sql(list(layer), db), part = split$sql)
  tallies <- metrics
  for (i in seq_along(metrics)) {
    units <- unit_query(rows, keys, metrics[[i]])
    found <- fetch_histogram(units, names(keys), db)
    located <- locate(layer, grouped_rows(found, found, list(layer), db, TRUE))
    layer <- located$layer
    within <- split$size %||% 1L
    cell <- (located$codes - 1L) * within + as.integer(found[["part"]] %||% 1L)
    sum_of <- function(name) {
      cpp_tally_codes(
        cell,
        length(layer$names) * within,
        as.double(found[[name]])
      )
    }
    tallies[[i]] <- queried_tally(found, cell, sum_of, metrics[[i]], rows)
  }
  outcomes <- lapply(
    c(
      rows = "n_rows",
      wrong = "n_wrong",
      events = "n_events",
      flagged = "n_flags"
    ),
    sum_of
  )
  list(
    layer = layer,
    outcomes = vctrs::data_frame(!!!outcomes, commonest = NA_real_),
    tallies = tallies
  )
}

queried_tally <- function(found, cell, sum_of, metric, rows) {
  if (metric$binary && is_plain(rows$columns)) {
    return(new_tally(sum_of("n_among"), sum_of("total"), metric))
  }
  parts <- intersect(c("num", "den", "num_blur", "den_blur"), names(found))
  entries <- vctrs::data_frame(
    cell = cell,
    !!!lapply(found[parts], as.double),
    count = as.double(found$units)
  )
  entries <- vctrs::vec_slice(entries, !is.na(cell) & entries$count > 0)
  new_tally(
    sum_of("n_among"),
    sum_of("total"),
    metric,
    merge_entries(entries),
    unit_scale(rows$sampling)
  )
}

unit_sums <- c("n_rows", "n_wrong", "n_events", "n_flags", "n_among", "total")

#' @param keys A named character vector of SQL.
#' @return A query with a row for each cluster, or else each row: its keys, the
#'   `unit_sums`, its `num` and `den`, and the `units` that it stands for.
#' @noRd
unit_query <- function(rows, keys, metric) {
  db <- rows$db
  part <- function(name) arithmetic_sql(metric[[name]], db)
  # An engine sums a repeated expression once, so none has a needless factor.
  product <- function(...) {
    factors <- Filter(function(x) x != "(1)", c(...))
    if (length(factors) == 0) "(1)" else paste(factors, collapse = " * ")
  }
  w <- if (!is.null(rows$columns$counts)) "w"
  among <- product(w, part("among"))
  weight <- if (!is.null(rows$columns$weights)) "u"
  from <- role_query(rows, keys, metric_roles(list(metric)))
  sums <- c(
    product(w),
    product(w, "wrong"),
    product(w, "event"),
    product(w, "flag"),
    among,
    product(among, part("num"))
  )
  names(sums) <- unit_sums
  kept <- sql_keep(names(keys))
  valued <- function(name, by) product(by, weight, part(name))
  if (is.null(rows$columns$cluster)) {
    own <- sql_double(
      c(valued("num", part("among")), valued("den", part("among"))),
      db
    )
    units <- c(num = own[[1]], den = own[[2]], units = among)
    return(sql_select(c(kept, sums, units), from))
  }
  sums <- c(sums, num = valued("num", among), den = valued("den", among))
  sums[] <- paste0("SUM(", sums, ")")
  clusters <- sql_group(c(kept, sums), from, c(names(keys), "id"))
  cap <- sql_number(rows$sampling$cap, db)
  capped <- function(name) {
    value <- sql_double(name, db)
    sql_case(
      paste("n_among >", cap),
      paste(value, "*", cap, "/ n_among"),
      value
    )
  }
  sql_select(
    c(
      kept,
      sql_keep(unit_sums),
      num = capped("num"),
      den = capped("den"),
      units = sql_flag("n_among > 0")
    ),
    clusters
  )
}

fetch_histogram <- function(units, keys, db) {
  sums <- c(unit_sums, "units")
  totals <- rlang::set_names(sql_double(paste0("SUM(", sums, ")"), db), sums)
  exact <- c(keys, "num", "den")
  found <- sql_fetch(
    sql_group(c(sql_keep(exact), totals), units, exact),
    db,
    most_exact_entries
  )
  if (nrow(found) <= most_exact_entries) {
    return(found)
  }
  sides <- c("num", "den")
  largest <- sql_totals(sprintf("MAX(ABS(%s))", sides), db, units)
  step <- sql_values(pmax(as.double(largest), 1e-30) / grid_points_a_side, db)
  pooled <- c(
    sprintf("COALESCE(SUM(units * %s) / NULLIF(SUM(units), 0), 0)", sides),
    sprintf("MAX(%s) - MIN(%s)", sides, sides)
  )
  names(pooled) <- c(sides, paste0(sides, "_blur"))
  gridded <- sql_select(
    c(
      sql_keep(c(exact, sums)),
      across = sql_floor(paste("num /", step[[1]]), db),
      up = sql_floor(paste("den /", step[[2]]), db),
      counts = sql_flag("units > 0")
    ),
    units
  )
  sql_fetch_groups(
    sql_group(
      c(sql_keep(keys), pooled, totals),
      gridded,
      c(keys, "across", "up", "counts")
    ),
    db
  )
}

#' Fetch each distinct score, for a metric that ranks or fits them
#'
#' @return Counted rows in memory, with the `roles` that the engine gave.
#' @noRd
collect_scores <- function(rows, layers) {
  db <- rows$db
  keys <- layer_sql(layers, db)
  roles <- c(
    "score",
    if (!is.null(rows$second)) "score2",
    names(rows$value_terms)
  )
  roles <- c(
    roles,
    outcome_roles,
    if (!is.null(rows$second)) paste0(outcome_roles, 2)
  )
  kept <- c(
    names(keys),
    roles,
    if (!is.null(rows$columns$cluster)) "id",
    if (!is.null(rows$columns$weights)) "u"
  )
  found <- sql_fetch_groups(
    sql_group(
      c(sql_keep(kept), w = sql_double("SUM(w)", db)),
      role_query(rows, keys, roles),
      kept
    ),
    db
  )
  fetched <- grouped_rows(found, found, layers, db, FALSE)
  fetched[c("columns", "sampling")] <- rows[c("columns", "sampling")]
  fetched$labels <- list(levels = c("0", "1"), event = 1L)
  fetched$counts <- as.double(found$w)
  fetched$weight <- found[["u"]]
  if (!is.null(found[["id"]])) {
    fetched$unit <- cpp_encode(as_plain(found$id, rows$columns$cluster))$codes
  }
  fetched$roles <- lapply(found[roles], as.double)
  fetched$roles[c("truth", "predicted")] <- lapply(
    found[c("event", "flag")],
    as.integer
  )
  fetched
}
