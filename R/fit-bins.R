#' @export
is_intact.vouch_bin_fit <- function(fit) {
  bins <- slot_bins(fit$edges, fit$tally$n)
  has_fields(
    fit,
    layers = is_intact_layers,
    edges = is_intact_table,
    tally = is_intact_table,
    tolerance = is_number,
    n_split = is_number,
    probabilities = rlang::is_bool,
    fixed = rlang::is_bool
  ) &&
    all(
      identical(fit$table$from, bins$from),
      identical(fit$table$to, bins$to),
      identical(fit$table$region, region_names(fit$layers)[bins$region]),
      nrow(fit$tally) == 2 * nrow(fit$edges)
    ) &&
    NextMethod()
}

#' @return A list of `estimate`, `lower` and `upper` for each slot.
#' @noRd
slot_intervals <- function(fit) {
  bins <- slot_bins(fit$edges, fit$tally$n)
  found <- intervals_at(fit$table, bins$bin)
  lone <- which(bins$lone)
  beside <- ifelse(is.na(bins$bin[lone + 1]), lone - 1, lone + 1)
  found$estimate[lone] <- found$estimate[beside]
  found
}

#' @export
row_intervals.vouch_bin_fit <- function(fit, source) {
  source <- new_source(reduce_labels(rows_of(source), fit$reduction))
  score <- read_scores(source, fit$columns$estimate)
  region <- bin_region(fit$layers, source)
  slot <- score_slots(fit$edges, score, region)
  found <- intervals_at(slot_intervals(fit), slot)
  if (anyNA(slot)) {
    found[c("missing", "outside")] <- list(is.na(score), is.na(slot))
  }
  found$regions <- region_names(fit$layers)
  found$region <- region
  found$top <- top_labels(rows_of(source), fit$reduction)
  found
}

#' @export
headline.vouch_bin_fit <- function(fit) {
  table <- fit$table
  reach <- pmax(table$upper - table$estimate, table$estimate - table$lower)
  verdicts <- tabulate(table$verdict, 3) * if (fit$probabilities) 1L else NA
  c(
    list(
      n_bins = nrow(table),
      epsilon = if (all(is.na(reach))) 1 else max(reach, na.rm = TRUE),
      mean_width = sum(table$n * (table$upper - table$lower)) / sum(table$n),
      n_calibrated = verdicts[[1]],
      n_undecided = verdicts[[2]],
      n_miscalibrated = verdicts[[3]],
      n_on_edge = fit$n_on_edge,
      n_outside = fit$n - fit$n_split - sum(fit$tally$n),
      n_split = fit$n_split
    ),
    fit[intersect("n_effective", names(fit))]
  )
}

#' @export
settings.vouch_bin_fit <- function(fit) {
  terms <- layer_terms(fit$layers)
  shown <- list_settings(fit, c("tolerance", "ratio", "max_weight"))
  if (!is.null(fit$reduction)) {
    shown[c("truth", "estimate", "event")] <- list(
      fit$reduction$truth,
      fit$reduction$columns,
      fit$reduction$event %||% "the top label is right"
    )
    terms <- Filter(function(term) !".top" %in% names(term$types), terms)
  }
  c(
    shown,
    definitions(terms)
  )
}

#' @export
figure_height.vouch_bin_fit <- function(fit) {
  panel_height(fit$layers)
}

#' @export
sql_answers.vouch_bin_fit <- function(
  fit,
  db,
  ...,
  type = "prob",
  alpha = 0.1
) {
  check_no_dots(...)
  check_rate(alpha)
  type <- check_choice(type, c("prob", "set", "class"))
  if (!is.null(fit$reduction)) {
    refuse_needs_rows("A fit on several columns of probabilities")
  }
  slots <- 2 * nrow(fit$edges)
  check_case_count(slots)
  score <- sql_score(fit$columns$estimate, db)
  # After the slots come a score outside them, and one that is missing.
  found <- intervals_at(slot_intervals(fit), c(seq_len(slots), NA, NA))
  found$missing <- seq_len(slots + 2) == slots + 2
  found$outside <- seq_len(slots + 2) > slots
  results <- shape_intervals(fit, found, type, alpha)
  members <- split(seq_len(nrow(fit$edges)), fit$edges$region)
  column <- function(x) {
    sql <- sql_values(x, db)
    sql[is.na(x)] <- (if (is.double(x)) sql_double else sql_text)("NULL", db)
    searches <- vapply(
      members,
      sql_slot_search,
      "",
      fit$edges$value,
      sql,
      score,
      db
    )
    sql_by_region(
      searches,
      fit$layers,
      db,
      sql[[slots + 1]],
      score$missing,
      sql[[slots + 2]]
    )
  }
  list(
    order = seq_along(members),
    columns = vapply(results[names(results) != ".region"], column, ""),
    unnamed = type != "set"
  )
}

#' @param at The places of one region's `edges`.
#' @param results SQL for each slot, then for a score outside them, and one
#'   more.
#' @param score A list from [sql_score()].
#' @noRd
sql_slot_search <- function(at, edges, results, score, db) {
  edges <- rep(edges[at], each = 2)
  # As in read_scores(), a score that is a rounding past 0 or 1 is on it.
  slack <- c(-1, 1) * rounding_slack * (edges == 0:1)
  tests <- paste(score$value, c("<", "<="), sql_values(edges + slack, db))
  outside <- length(results) - 1
  slots <- seq(2 * at[[1]] - 1, 2 * max(at) - 1)
  sql_search(tests, results[c(outside, slots, outside)])
}
