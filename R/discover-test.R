#' @param test The numbers of the rows that the search did not see.
#' @return Those rows, with only the columns that the proposals use.
#' @noRd
tested_rows <- function(rows, roles, test, proposals) {
  slices <- unlist(lapply(proposals$trials, `[[`, "slices"), recursive = FALSE)
  rules <- c(proposals$trials, proposals$weak, slices)
  used <- term_columns(lapply(rules, `[[`, "term"))
  rows$frame <- rows$frame[union(used, proposals$features[[1]]$name)]
  rows$roles <- list(truth = roles$truth, predicted = roles$predicted)
  slice_rows(rows, test)
}

#' Count some rules. This runs their code, so that what is tested is what is
#' printed
#'
#' @param rules A list from [write_rule()].
#' @return A list of `outcomes` and one of `tallies`.
#' @noRd
count_rules <- function(rules, rows, metric) {
  roles <- row_roles(rows)
  codes <- function(rule) cpp_holding_codes(term_values(rule$term, rows))
  stack_counts(lapply(rules, function(rule) {
    tally_cells(rows, roles, codes(rule), 1L, list(metric))
  }))
}

#' @return A data frame with a row for each rule: the `rule`, its `outcomes`,
#'   its counts, its `p_value` and its `lower` limit at `level`.
#' @noRd
assess_rules <- function(rules, rows, metric, alpha, level) {
  found <- count_rules(rules, rows, metric)
  tally <- found$tallies[[1]]
  bound <- bound_named("exact")
  vctrs::data_frame(
    rule = rules,
    outcomes = found$outcomes,
    !!!error_counts(tally),
    p_value = bound_p_values(bound, tally, alpha),
    lower = if (is.null(level)) 0 else bound_limits(bound, tally, level)$lower,
    upper = if (is.null(level)) alpha else 1,
    worst_slice = NA_character_,
    worst_error = NA_real_
  )
}

# All of a rule's slices must pass, so each is tested at the rule's whole level.
assess_slices <- function(tried, rows, metric, alpha) {
  for (i in which(lengths(lapply(tried$rule, `[[`, "slices")) > 0)) {
    rule <- tried$rule[[i]]
    inside <- slice_rows(rows, which(term_values(rule$term, rows)))
    slices <- assess_rules(rule$slices, inside, metric, alpha, NULL)
    worst <- order(-slices$error)[[1]]
    tried$p_value[[i]] <- max(tried$p_value[[i]], slices$p_value)
    tried$worst_slice[[i]] <- rule$slices[[worst]]$text
    tried$worst_error[[i]] <- slices$error[[worst]]
  }
  tried
}

#' @return A list: a data frame of the `rules` to report, as from
#'   [assess_rules()]; and the surest candidate, as `nearest`.
#' @noRd
test_rules <- function(rows, proposals, metric, choices) {
  trials <- proposals$trials
  tried <- assess_rules(trials, rows, metric, choices$alpha, NULL)
  tried <- assess_slices(tried, rows, metric, choices$alpha)
  chain <- vapply(trials, `[[`, 0L, "chain")
  shares <- vapply(trials, `[[`, 0, "share")
  passed <- which(test_in_chains(tried$p_value, chain, shares, choices$delta))
  trusted <- vctrs::vec_slice(
    tried,
    passed[!duplicated(chain[passed], fromLast = TRUE)]
  )
  trusted <- vctrs::vec_slice(trusted, order(-trusted$n))
  cut_out <- unlist(lapply(trusted$rule, `[[`, "holes"))
  nearest <- as.list(tried[
    1,
    c("n", "errors", "error", "worst_slice", "worst_error")
  ])
  list(
    rules = vctrs::vec_rbind(
      trusted,
      certify_weak_spots(proposals$weak, cut_out, rows, metric, choices)
    ),
    nearest = c(list(rule = trials[[1]]$text), nearest)
  )
}

#' @param cut_out The numbers of those that are holes in a trusted rule, and so
#'   are shown even if they are not proved weak.
#' @noRd
certify_weak_spots <- function(spots, cut_out, rows, metric, choices) {
  if (length(spots) == 0) {
    return(NULL)
  }
  level <- level_of_a_row(choices$delta, length(spots))
  weak <- assess_rules(spots, rows, metric, choices$alpha, level)
  shown <- weak$lower > choices$alpha | seq_along(spots) %in% cut_out
  weak <- vctrs::vec_slice(weak, shown & !duplicated(rule_texts(spots)))
  vctrs::vec_slice(weak, order(-weak$lower))
}
