#' @param test The numbers of the rows that the search did not see.
#' @return Those rows, with only the columns that the proposals use.
#' @noRd
tested_rows <- function(source, test, proposals) {
  slices <- unlist(lapply(proposals$trials, `[[`, "slices"), recursive = FALSE)
  rules <- c(proposals$trials, proposals$weak, slices)
  used <- term_columns(lapply(rules, `[[`, "term"))
  used <- c(
    used,
    proposals$features[[1]]$name,
    unlist(source$columns[c("truth", "estimate")]),
    proposals$loss,
    if (!is.null(chances_of(source))) chance_columns(chances_of(source))
  )
  slice_source(source, test, rows_of(source)[unique(used)])
}

#' Count some rules. This runs their code, so that what is tested is what is
#' printed
#'
#' @param rules A list from [write_rule()].
#' @return A list of `totals` and one of `tallies`.
#' @noRd
count_rules <- function(rules, source, outcome, metric) {
  roles <- role_values(outcome, rows_of(source))
  codes <- function(rule) cpp_holding_codes(term_values(rule$term, source))
  stack_counts(lapply(rules, function(rule) {
    tally_cells(source, outcome, roles, codes(rule), 1L, list(metric))
  }))
}

#' @return A data frame with a row for each rule: the `rule`, its `totals`,
#'   its counts, its `p_value` and its `lower` limit at `level`.
#' @noRd
assess_rules <- function(rules, source, outcome, metric, alpha, level) {
  found <- count_rules(rules, source, outcome, metric)
  tally <- found$tallies[[1]]
  bound <- bound_of(source, metric)
  range <- metric_range(metric)
  vctrs::data_frame(
    rule = rules,
    totals = found$totals,
    count_summary(tally),
    p_value = bound_p_values(bound, tally, alpha),
    lower = if (is.null(level)) {
      range[[1]]
    } else {
      bound_limits(bound, tally, level)$lower
    },
    upper = if (is.null(level)) alpha else range[[2]],
    worst_slice = NA_character_,
    worst_error = NA_real_
  )
}

# All of a rule's slices must pass, so each is tested at the rule's whole level.
assess_slices <- function(tried, source, outcome, metric, alpha) {
  for (i in which(lengths(lapply(tried$rule, `[[`, "slices")) > 0)) {
    rule <- tried$rule[[i]]
    inside <- slice_source(source, which(term_values(rule$term, source)))
    slices <- assess_rules(rule$slices, inside, outcome, metric, alpha, NULL)
    worst <- order(-slices$estimate)[[1]]
    tried$p_value[[i]] <- max(tried$p_value[[i]], slices$p_value)
    tried$worst_slice[[i]] <- rule$slices[[worst]]$text
    tried$worst_error[[i]] <- slices$estimate[[worst]]
  }
  tried
}

#' @return A list: a data frame of the `rules` to report, as from
#'   [assess_rules()]; and the surest candidate, as `nearest`.
#' @noRd
test_rules <- function(source, outcome, proposals, metric, choices) {
  trials <- proposals$trials
  tried <- assess_rules(trials, source, outcome, metric, choices$alpha, NULL)
  tried <- assess_slices(tried, source, outcome, metric, choices$alpha)
  chain <- vapply(trials, `[[`, 0L, "chain")
  shares <- vapply(trials, `[[`, 0, "share")
  passed <- which(test_in_chains(tried$p_value, chain, shares, choices$delta))
  trusted <- vctrs::vec_slice(
    tried,
    passed[!duplicated(chain[passed], fromLast = TRUE)]
  )
  trusted <- vctrs::vec_slice(trusted, order(-trusted$n))
  cut_out <- unlist(lapply(trusted$rule, `[[`, "holes"))
  shown <- c(
    n = "n",
    errors = "total",
    error = "estimate",
    worst_slice = "worst_slice",
    worst_error = "worst_error"
  )
  nearest <- lapply(shown, function(name) tried[[name]][[1]])
  list(
    rules = vctrs::vec_rbind(
      trusted,
      certify_weak_spots(
        proposals$weak,
        cut_out,
        source,
        outcome,
        metric,
        choices
      )
    ),
    nearest = c(list(rule = trials[[1]]$text), nearest)
  )
}

#' @param cut_out The numbers of those that are holes in a trusted rule, and so
#'   are shown even if they are not proved weak.
#' @noRd
certify_weak_spots <- function(
  spots,
  cut_out,
  source,
  outcome,
  metric,
  choices
) {
  if (length(spots) == 0) {
    return(NULL)
  }
  level <- level_of_a_row(choices$delta, length(spots))
  weak <- assess_rules(spots, source, outcome, metric, choices$alpha, level)
  shown <- weak$lower > choices$alpha | seq_along(spots) %in% cut_out
  weak <- vctrs::vec_slice(weak, shown & !duplicated(rule_texts(spots)))
  vctrs::vec_slice(weak, order(-weak$lower))
}
