#' Find readable regions where a model can be trusted
#'
#' Searches one random part of the held-out rows for a few disjoint rules that
#' cover as many rows as possible, and certifies them on the other part. It also
#' reports weak spots: rules whose error is certified to be above `alpha`. The
#' guarantee holds after the search, for any model and any data.
#'
#' @details
#' **Run it once.** The split is random, so call [set.seed()] to repeat it.
#' Trying seeds or settings until a rule passes voids the guarantee.
#'
#' Each rule, as printed, is R code that selects exactly its rows. To check the
#' rules on later data, give the fit to [certify_regions()] as its `regions`.
#'
#' A trusted rule passed a stepwise test, which proves only that its error is at
#' most `alpha`; so that is its `error_upper`. Weak spots lie outside the
#' trusted rules and have a `delta` of their own. Finding nothing is a normal
#' result, and the fit says why.
#'
#' @inheritParams certify_regions
#' @param data A data frame of held-out rows.
#' @param features The columns that rules may use, chosen as in
#'   [dplyr::select()]. They may be numbers, factors, text, logicals or dates,
#'   and may have missing values. Of a feature's categories, rules can name the
#'   62 commonest.
#' @param max_conditions A whole number, up to 8: the most conditions in a rule.
#' @param max_rules A whole number, up to 8: the most trusted rules, and the
#'   most weak spots.
#' @param split A number between 0 and 1: the share of rows that the search
#'   uses. It never takes more than 100,000.
#' @return A fit of class `vouch_rule_fit`, which is a `vouch_region_fit`.
#'   `tidy()` has the columns of [certify_regions()], counted on the rows that
#'   tested the rules, and in place of `metric` each `rule` and its `share` of
#'   those rows.
#' @examples
#' set.seed(1)
#' people <- data.frame(age = runif(5000, 20, 90), smoker = runif(5000) < 0.3)
#' people$risk <- plogis((people$age - 70) / 8 + people$smoker)
#' people$died <- runif(5000) < people$risk
#'
#' fit <- discover_regions(people[1:3000, ], died, risk, c(age, smoker))
#' fit
#' certify_regions(people[3001:5000, ], died, risk, regions = fit)
#' @export
discover_regions <- function(
  data,
  truth,
  estimate,
  features,
  ...,
  alpha = 0.1,
  delta = 0.05,
  max_conditions = 3,
  max_rules = 4,
  split = 0.4,
  event = NULL,
  threshold = 0.5,
  na_rm = FALSE
) {
  check_no_dots(...)
  check_rate(alpha)
  check_delta(delta)
  check_rate(split)
  check_rate(threshold, closed = TRUE)
  check_number(
    max_conditions,
    function(x) x %in% 1:8,
    "a whole number from 1 to 8"
  )
  check_number(max_rules, function(x) x %in% 1:8, "a whole number from 1 to 8")
  frame <- check_data(data)
  check_ungrouped(data)
  columns <- pick_holdout(frame, rlang::enquo(truth), rlang::enquo(estimate))
  features <- names(pick_features(rlang::enquo(features), frame, columns$truth))
  complete <- c(columns$truth, columns$estimate)
  rows <- drop_missing(read_rows(frame, c(complete, features)), complete, na_rm)
  model <- read_model(rows, columns, event, threshold)
  fit <- new_fit(
    c("vouch_rule_fit", "vouch_region_fit"),
    rows,
    model$labels,
    columns = columns,
    threshold = model$threshold,
    metric = "error",
    alpha = alpha,
    delta = delta,
    method = "discovery",
    guarantee = "finite-sample",
    max_conditions = max_conditions,
    max_rules = max_rules
  )
  wrong <- label_codes(rows, columns$truth, fit$labels) !=
    predicted_codes(rows, columns$estimate, fit)
  parts <- split_rows(length(wrong), split, most = 1e5)
  fit$n_tested <- length(parts$second)
  proposals <- propose_rules(
    fit,
    rows,
    features,
    parts$first,
    wrong[parts$first]
  )
  fit <- test_rules(fit, proposals, rule_counter(rows, parts$second, wrong))
  fit$fingerprint <- fingerprint(fit, frame)
  fit
}

#' @param search The numbers of the rows that the search may see.
#' @return A list: `chains`, each a list of rules; their `promise`; and `weak`,
#'   a list of rules. A rule is a list of its `text`, `term` and `conditions`.
#' @noRd
propose_rules <- function(fit, rows, features, search, wrong) {
  binned <- lapply(features, bin_feature, rows = rows, search = search)
  found <- with_progress("Searching for rules", function(progress) {
    cpp_propose_rules(
      binned,
      wrong,
      expected_errors(fit, rows, search, wrong),
      fit$alpha,
      stats::qnorm(fit$delta, lower.tail = FALSE),
      fit$n_tested / length(search),
      fit$max_conditions,
      fit$max_rules,
      thread_count(),
      progress
    )
  })
  write <- function(rules) lapply(rules, write_rule, binned, rows$frame)
  list(
    chains = lapply(found$chains, write),
    promise = found$promise,
    weak = write(found$weak)
  )
}

# The chance of an error that each row's confidence suggests, recalibrated.
expected_errors <- function(fit, rows, search, wrong) {
  if (is.na(fit$threshold)) {
    return(rep(mean(wrong), length(wrong)))
  }
  doubt <- -abs(rows$frame[[fit$columns$estimate]][search] - fit$threshold)
  curve <- cpp_monotone_band(doubt, wrong, 0.5, 1L)
  curve$estimate[findInterval(doubt, curve$from)]
}

#' @return A function that counts a list of rules on the test rows. It runs
#'   their code, so that what is tested is what is printed.
#' @noRd
rule_counter <- function(rows, test, wrong) {
  wrong <- wrong[test]
  function(rules) {
    used <- term_columns(lapply(rules, `[[`, "term"))
    tested <- new_rows(vctrs::vec_slice(rows$frame[used], test))
    counts <- vapply(
      rules,
      function(rule) {
        holds <- term_values(rule$term, tested)
        unlist(tally_events(holds, 1L, wrong))
      },
      c(n = 0, events = 0)
    )
    vctrs::data_frame(
      rule = rules,
      n = unname(counts["n", ]),
      errors = unname(counts["events", ])
    )
  }
}

test_rules <- function(fit, proposals, count) {
  tried <- count(unlist(proposals$chains, recursive = FALSE))
  chain <- rep(seq_along(proposals$chains), lengths(proposals$chains))
  share <- pmax(proposals$promise, 1)[chain] * !duplicated(chain)
  passed <- which(cpp_test_chains(
    tried$errors,
    tried$n,
    chain,
    share,
    fit$alpha,
    fit$delta
  ))
  trusted <- tried[passed[!duplicated(chain[passed], fromLast = TRUE)], ]
  trusted <- trusted[order(-trusted$n), ]
  weak <- certify_weak_spots(fit, count(proposals$weak), trusted$rule)
  found <- vctrs::vec_rbind(trusted, weak)
  fit$layers <- lapply(found$rule, function(rule) {
    list(
      kind = "condition",
      terms = rlang::set_names(list(rule$term), rule$text),
      names = rule$text
    )
  })
  fit$nearest <- list(
    rule = tried$rule[[1]]$text,
    n = tried$n[[1]],
    errors = tried$errors[[1]]
  )
  fit$share_trusted <- sum(trusted$n) / fit$n_tested
  with_region_table(
    fit,
    list(
      n = found$n,
      errors = found$errors,
      lower = c(rep(0, nrow(trusted)), weak$lower),
      upper = rep(c(fit$alpha, 1), c(nrow(trusted), nrow(weak)))
    ),
    rule = region_names(fit$layers),
    share = found$n / fit$n_tested
  )
}

certify_weak_spots <- function(fit, weak, trusted) {
  weak$lower <- cpp_exact_limits(
    weak$errors,
    weak$n,
    fit$delta / nrow(weak)
  )$lower
  apart <- vapply(
    weak$rule,
    function(rule) {
      all(vapply(trusted, rules_disjoint, logical(1), rule))
    },
    logical(1)
  )
  weak <- weak[weak$lower > fit$alpha & apart, ]
  weak[order(-weak$lower), ]
}
