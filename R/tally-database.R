# Past this many distinct values of units, the engine rounds them onto a grid.
most_exact_entries <- 2e5
grid_points_a_side <- 2^14

#' @export
tally_regions.vouch_database_source <- function(
  source,
  outcome,
  layers,
  metrics,
  within = NULL
) {
  statistics <- any(lengths(lapply(metrics, `[[`, "statistic")) > 0)
  if (statistics || is_censored(source$columns) || has_strata(source)) {
    roles <- base_roles(
      c(
        total_roles(outcome),
        metric_parts(metrics),
        rlang::syms(curve_roles(source, outcome))
      ),
      outcome$derived
    )
    rows <- fetch_rows(source, outcome, layers, roles, part = within$expr)
    within <- if (!is.null(within)) replace(within, "expr", list(quote(part)))
    return(tally_regions(rows$source, rows$outcome, layers, metrics, within))
  }
  # A cluster is summed within a region, so each layer then needs its own query.
  together <- if (is.null(source$columns$cluster)) {
    list(layers)
  } else {
    lapply(layers, list)
  }
  parts <- lapply(together, query_layers, source, outcome, metrics, within)
  layers <- unlist(lapply(parts, `[[`, "layers"), recursive = FALSE)
  check_region_list(layers)
  c(list(layers = layers, events = parts[[1]]$events), stack_counts(parts))
}

#' Tally some layers. One query brings every plain sum and the first histogram
#'
#' @inherit tally_regions
#' @noRd
query_layers <- function(layers, source, outcome, metrics, within) {
  db <- source$db
  keys <- c(
    layer_sql(layers, db),
    part = if (!is.null(within)) to_sql(within$expr, db)
  )
  totals <- c(total_roles(outcome), label_totals(outcome))
  counted <- function(metric) {
    list(metric$among, product_of(metric$among, metric$num))
  }
  sums <- unique(c(totals, unlist(lapply(metrics, counted), recursive = FALSE)))
  table <- role_table(
    source,
    outcome,
    keys,
    base_roles(c(sums, metric_parts(metrics)), outcome$derived)
  )
  spread <- !vapply(metrics, `[[`, NA, "binary") | !is_plain(source$columns)
  fetch <- function(metric, sums) {
    units <- unit_query(table, source, outcome, names(keys), sums, metric)
    fetch_units(units, names(keys), length(sums), !is.null(metric), table)
  }
  groups <- c(
    list(fetch(if (any(spread)) metrics[spread][[1]], sums)),
    lapply(metrics[spread][-1], fetch, list(1))
  )
  column_of <- function(expr) {
    as.double(groups[[1]][[paste0(
      "s",
      Position(function(x) identical(x, expr), sums)
    )]])
  }
  placed <- lapply(groups, function(found) {
    check_all_counted(sum(found$s1), source)
    summed <- !is.null(source$columns$cluster)
    new_source(found, placed = placed_terms(found, layers, db, summed))
  })
  layers <- list_layers(layers, placed[[1]])
  each <- lapply(layers, function(layer) {
    cells <- lapply(placed, function(rows) {
      cells_within(locate(layer, rows)$codes, within, rows_of(rows)[["part"]])
    })
    sum_of <- function(expr) {
      cpp_tally_codes(
        cells[[1]],
        length(layer$names) * (within$size %||% 1L),
        column_of(expr)
      )
    }
    histograms <- replace(
      vector("list", length(metrics)),
      spread,
      Map(unit_histogram, groups, cells)[any(spread)]
    )
    found <- lapply(totals, sum_of)
    labelled <- startsWith(names(found), "label")
    list(
      totals = vctrs::data_frame(
        !!!found[!labelled],
        commonest = Reduce(pmax, found[labelled]) %||% NA_real_
      ),
      tallies = Map(
        function(metric, histogram) {
          plain <- lapply(counted(metric), sum_of)
          new_tally(
            plain[[1]],
            plain[[2]],
            metric,
            histogram,
            source$sampling
          )
        },
        metrics,
        histograms
      )
    )
  })
  c(
    list(layers = layers, events = sum(column_of(totals$events))),
    stack_counts(each)
  )
}

#' @return Expressions that count each of many labels, unless they are too many
#'   for one query.
#' @noRd
label_totals <- function(outcome) {
  labels <- length(outcome$labels$levels)
  if (!is.null(outcome$roles[["truth"]]) && labels <= 100) {
    numbered(
      lapply(seq_len(labels), function(k) bquote(truth == .(k))),
      "label"
    )
  }
}

#' @param table A list from [role_table()].
#' @param keys The names of its columns to keep.
#' @param sums A list of expressions in roles.
#' @param metric The metric whose histogram is wanted, or `NULL`.
#' @return A query with a row for each cluster, or else each row. It has the
#'   keys and the sums, as `s1` and so on; and with a metric its `num` and
#'   `den`, and the `units` that it stands for.
#' @noRd
unit_query <- function(table, source, outcome, keys, sums, metric) {
  sql <- function(...) {
    number_sql(expand_roles(product_of(...), outcome$derived), table)
  }
  w <- if (!is.null(source$columns$counts)) quote(w)
  u <- if (!is.null(source$columns$weights)) quote(u)
  kept <- sql_keep(keys)
  sums <- numbered(vapply(sums, sql, "", w), "s")
  if (is.null(source$columns$cluster) || is.null(metric)) {
    own <- if (!is.null(metric)) {
      c(
        num = sql_double(sql(metric$among, metric$num, u), table),
        den = sql_double(sql(metric$among, metric$den, u), table),
        units = sql(metric$among, w)
      )
    }
    return(sql_select(c(kept, sums, own), table$from))
  }
  # An engine sums a repeated expression once, so these are spelt as `sums` are.
  own <- c(
    size = sql(metric$among, w),
    num = sql(metric$among, metric$num, u, w),
    den = sql(metric$among, metric$den, u, w)
  )
  clusters <- sql_group(
    c(kept, sql_sums(c(sums, own))),
    table$from,
    c(keys, "id")
  )
  cap <- sql_number(source$sampling$cap, table)
  capped <- vapply(
    c(num = "num", den = "den"),
    function(name) {
      value <- sql_double(name, table)
      sql_case(paste("size >", cap), paste(value, "*", cap, "/ size"), value)
    },
    ""
  )
  sql_select(
    c(kept, sql_keep(names(sums)), capped, units = sql_flag("size > 0")),
    clusters
  )
}

sql_sums <- function(sql) {
  rlang::set_names(
    ifelse(sql == "(1)", "COUNT(*)", fill("SUM(?)", sql)),
    names(sql)
  )
}

#' @param units A query from [unit_query()], with so many `sums`.
#' @param valued A flag: has it the values of a metric?
#' @return A data frame of its groups of like units.
#' @noRd
fetch_units <- function(units, keys, sums, valued, db) {
  sums <- c(sprintf("s%d", seq_len(sums)), if (valued) "units")
  totals <- rlang::set_names(sql_double(fill("SUM(?)", sums), db), sums)
  sides <- if (valued) c("num", "den")
  query <- sql_group(c(sql_keep(c(keys, sides)), totals), units, c(keys, sides))
  if (!valued) {
    return(sql_fetch_groups(query, db))
  }
  found <- sql_fetch(query, db, most_exact_entries)
  if (nrow(found) <= most_exact_entries) {
    return(found)
  }
  largest <- sql_totals(fill("MAX(ABS(?))", sides), db, units)
  step <- sql_values(pmax(largest, 1e-30) / grid_points_a_side, db)
  pooled <- c(
    fill("COALESCE(SUM(units * ?) / NULLIF(SUM(units), 0), 0)", sides),
    fill("MAX(?) - MIN(?)", sides)
  )
  names(pooled) <- c(sides, paste0(sides, "_blur"))
  grid <- c(
    numbered(sql_floor(paste(sides, "/", step), db), "step"),
    counts = sql_flag("units > 0")
  )
  sql_fetch_groups(
    sql_group(
      c(sql_keep(keys), pooled, totals),
      sql_select(c(sql_keep(c(keys, sides, sums)), grid), units),
      c(keys, names(grid))
    ),
    db
  )
}

#' @param found A data frame from [fetch_units()].
#' @param cell An integer vector: each group's cell.
#' @return A histogram for [new_tally()].
#' @noRd
unit_histogram <- function(found, cell) {
  parts <- intersect(c("num", "den", "num_blur", "den_blur"), names(found))
  entries <- vctrs::data_frame(
    cell = cell,
    !!!lapply(found[parts], as.double),
    count = as.double(found[["units"]] %||% 0)
  )
  merge_entries(vctrs::vec_slice(entries, !is.na(cell) & entries$count > 0))
}
