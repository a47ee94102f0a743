#' Count numeric estimates: classes by value, probabilities by their side
#'
#' A sum costs an engine far less than a grouping key. So the usual labels and
#' sides are summed, and a second query runs only if that leaves rows over.
#' @param count A function of a plan for [run_counts()].
#' @param rows A query of the terms, `truth`, `score`, `w` and `stray`.
#' @param threshold A number, or `NA` where the estimates are known to be
#'   classes.
#' @noRd
count_sides <- function(count, rows, threshold, weighted, db) {
  labels <- if (isTRUE(threshold >= 0)) usual_labels(rows, db)
  threshold <- if (is.na(threshold)) 0.5 else threshold
  if (length(labels) == 0) {
    return(count_values(count, rows, threshold, db))
  }
  sides <- c(
    paste("score >= 0 AND score <=", sql_number(min(threshold, 1), db)),
    paste("score >", sql_number(threshold, db), "AND score <= 1")
  )
  cells <- paste("truth =", rep(sql_values(labels, db), each = 2), "AND", sides)
  totals <- vapply(
    cells,
    function(cell) {
      sql_double(
        paste0(if (weighted) "SUM(" else "COUNT(", sql_case(cell, "w"), ")"),
        db
      )
    },
    character(1)
  )
  names(totals) <- paste0("cell", seq_along(cells))
  found <- count(list(from = rows, totals = totals, pooled = TRUE))
  summed <- vctrs::vec_rep(
    found[setdiff(names(found), names(totals))],
    length(cells)
  )
  summed$truth <- rep(labels, each = 2 * nrow(found))
  summed$score <- rep(NA_real_, nrow(summed))
  summed$side <- rep(1:2, each = nrow(found), length.out = nrow(summed))
  summed$n <- replace(
    pmax(unlist(found[names(totals)], use.names = FALSE), 0, na.rm = TRUE),
    is.na(summed$n),
    NA
  )
  left <- sum(found$n) - sum(summed$n)
  if (is.na(left) || left == 0) {
    return(summed)
  }
  others <- count_values(
    count,
    rows,
    threshold,
    db,
    paste(sql_case(cells, 0, 1), "= 1")
  )
  if (sum(others$n) != left) {
    refuse(
      "database",
      c(
        "The table changed while it was being counted.",
        i = "Store it first, with {.fn dplyr::compute}."
      )
    )
  }
  others$truth <- as_plain(others$truth, "truth")
  rbind(summed, others[names(summed)])
}

#' @return Up to two labels from the first rows whose score is a fraction.
#' @noRd
usual_labels <- function(rows, db) {
  first <- paste(
    sql_select(sql_keep("truth"), rows),
    "WHERE score > 0 AND score < 1 AND truth IS NOT NULL LIMIT 1000"
  )
  query <- paste(sql_select(sql_keep("truth"), first), "GROUP BY truth LIMIT 2")
  labels <- sql_fetch(query, db)[["truth"]]
  if (length(labels) > 0) as_plain(labels, "truth")
}

# A whole number may be a class, so it is a group of its own. Other scores are
# pooled by their side of 0, the threshold and 1, and the least stands for them.
count_values <- function(count, rows, threshold, db, where = NULL) {
  ends <- sql_values(c(-rounding_slack, 1 + rounding_slack, threshold), db)
  found <- count(list(
    from = rows,
    where = where,
    keys = c(
      sql_case("score = ROUND(score) AND ABS(score) < 100000", "score"),
      sql_case(
        paste("score", c("IS NULL", paste(c("<", ">"), ends[1:2]))),
        1:3
      ),
      sql_flag(paste("score >", ends[[3]]))
    ),
    totals = c(score = sql_double("MIN(score)", db))
  ))
  found$score <- as.double(found$score)
  found$side <- rep(NA_integer_, nrow(found))
  found
}
