# The least score of a group stands for all of them: they share a slot.
bin_totals <- c(score = "MIN(score)", score_sum = "SUM(w * score)")

#' @param rows A query of the terms, `truth`, `score`, `w` and `stray`.
#' @param plan A list from [plan_binning()].
#' @param truth_kind A string from [value_kind()].
#' @return A plan for [run_counts()].
#' @noRd
bin_query <- function(rows, terms, plan, truth_kind, db) {
  shared <- sql_case(c("score IS NULL", "score > 1"), 1:2, 0)
  kept <- sql_keep(c(terms, "truth", "w", "stray"))
  rows <- sql_select(c(kept, score = sql_mend_score("score", db)), rows)
  if (!is.null(plan$breaks)) {
    tests <- paste("score <=", sql_values(plan$breaks, db))
    bin <- sql_search(tests, seq_len(length(tests) + 1))
    return(list(
      from = rows,
      keys = c(shared, bin),
      totals = bin_totals
    ))
  }
  # Edge b has rank ceiling(b (n + 1) / B), so floor(r B / (n + 1)) edges have a
  # rank up to r. A score is an edge just where that steps up among its ties.
  edges_up_to <- function(rank) {
    sql_floor(paste(rank, "* bins / (total + 1)"), db)
  }
  list(
    from = ranked_query(rows, terms, plan$bins, truth_kind, db),

    keys = c(shared, edges_up_to("(reached - ties)"), edges_up_to("reached")),
    totals = bin_totals
  )
}

ranked_query <- function(rows, terms, bins, truth_kind, db) {
  kept <- sql_keep(c(terms, "truth", "score", "w", "stray"))
  blank <- if (truth_kind == "character") {
    paste(sql_without_space("truth", db), "= ''")
  }
  incomplete <- sql_case(c("truth IS NULL", "score IS NULL", blank), 1, 0)
  over <- function(more) {
    sql_double(
      paste0(
        "SUM(w) OVER (PARTITION BY ",
        toString(c(terms, "incomplete")),
        more,
        ")"
      ),
      db
    )
  }
  ranked <- sql_select(
    c(
      kept,
      reached = over(" ORDER BY score"),
      ties = over(", score"),
      total = over("")
    ),
    sql_select(c(kept, incomplete = incomplete), rows)
  )
  sql_select(
    c(kept, sql_keep(c("reached", "ties", "total")), bins = bins_sql(bins, db)),
    ranked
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
