#' Fetch one row for each label in each slot of the scores
#'
#' The least score of a group stands for all of them, and `mean_score` is their
#' mean.
#' @param plan A list from [plan_binning()].
#' @return A list of a `source` in memory, and its `outcome`.
#' @noRd
fetch_slots <- function(source, outcome, layers, plan) {
  keys <- layer_sql(layers, source$db)
  table <- role_table(source, outcome, keys, c("event", "score"))
  kept <- c(names(keys), "event")
  slots <- if (is.null(plan$breaks)) {
    ranked_slots(table, names(keys), plan$bins)
  } else {
    tests <- paste("score <=", sql_values(plan$breaks, table))
    list(
      from = table$from,
      keys = sql_search(tests, seq_len(length(tests) + 1))
    )
  }
  totals <- c(
    score = "MIN(score)",
    mean_score = "SUM(w * score) / SUM(w)",
    w = "SUM(w)"
  )
  totals[] <- sql_double(totals, table)
  found <- sql_fetch_groups(
    sql_group(
      c(sql_keep(kept), totals),
      slots$from,
      c(kept, slots$keys, sql_flag("score > 1"))
    ),
    table
  )
  fetched_rows(
    found,
    source,
    outcome,
    layers,
    c("event", "score", "mean_score"),
    is.null(plan$breaks)
  )
}

#' @param table A list from [role_table()].
#' @param terms The names of its columns that make the regions.
#' @return A list: a query to select `from`, and the SQL of the `keys` that tell
#'   its slots apart.
#' @noRd
ranked_slots <- function(table, terms, bins) {
  kept <- sql_keep(c(terms, "event", "score", "w"))
  over <- function(more) {
    sql_double(
      sprintf("SUM(w) OVER (PARTITION BY %s%s)", toString(terms), more),
      table
    )
  }
  ranks <- c(
    reached = over(" ORDER BY score"),
    ties = over(", score"),
    total = over("")
  )
  # Edge b has rank ceiling(b (n + 1) / B), so floor(r B / (n + 1)) edges have a
  # rank up to r. A score is an edge just where that steps up among its ties.
  list(
    from = sql_select(
      c(kept, sql_keep(names(ranks)), bins = bins_sql(bins, table)),
      sql_select(c(kept, ranks), table$from)
    ),
    keys = sql_floor(
      fill("? * bins / (total + 1)", c("(reached - ties)", "reached")),
      table
    )
  )
}

# The same as bins_for(), of each region's total.
bins_sql <- function(bins, db) {
  if (is.null(bins)) {
    steps <- seq_len(most_default_bins)
    return(sql_search(paste("total <", sql_values(steps[-1]^3, db)), steps))
  }
  sql_case(
    paste("total + 1 <", sql_number(2 * bins, db)),
    sql_floor("(total + 1) / 2", db),
    sql_number(bins, db)
  )
}
