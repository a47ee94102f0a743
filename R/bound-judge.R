# Limits that borrow from a cheap judge; see `core/bounds/judge.h`.

# The weight of the judge's verdicts. It may not be tuned on the labels.
judge_lambda <- 0.8

# The judge's values are rounded to this many steps, so that the unlabelled rows
# make a small histogram. Any function of a verdict is as valid a verdict.
verdict_steps <- 128

#' @param judge A list from [read_judge()], or `NULL`.
#' @param outcome The outcome of the true labels.
#' @param metric A list from [new_metric()].
#' @param plans A flag: should the labels needed be planned with no help from
#'   the judge?
#' @return A bound for one metric: by the judge, where there is one that can
#'   help.
#' @noRd
bound_with_judge <- function(
  method,
  judge,
  outcome,
  layers,
  metric,
  plans = FALSE
) {
  judged <- judge$labelled$outcome
  roles <- base_roles(metric_parts(list(metric)), outcome$derived)
  helped <- all(roles %in% names(judged$roles)) &&
    !identical(outcome$roles[roles], judged$roles[roles])
  if (!helped || !is_summed(metric)) {
    return(bound_named(method))
  }
  verdict <- lapply(c(num = "num", den = "den"), function(part) {
    rounded_verdict(product_of(metric$among, metric[[part]]), metric, part)
  })
  residual <- Map(
    function(part, verdict) {
      bquote(
        .(metric$among) *
          .(metric[[part]]) -
          .(judge_lambda) * .(second_roles(verdict))
      )
    },
    names(verdict),
    verdict
  )
  count <- function(source, outcome, parts) {
    over_all <- utils::modifyList(metric, c(parts, among = 1, binary = FALSE))
    tally_regions(source, outcome, layers, list(over_all))$tallies[[1]]
  }
  verdicts <- lapply(judge[c("labelled", "unlabelled")], function(rows) {
    count(rows$source, rows$outcome, verdict)
  })
  bound_named(
    "judged",
    plans = plans,
    lopsided = judge$lopsided,
    unlike = plainly_differ(verdicts$labelled, verdicts$unlabelled),
    range = metric_range(metric),
    residuals = count(
      judge$labelled$source,
      pair_outcomes(outcome, judged),
      residual
    ),
    verdicts = verdicts$unlabelled
  )
}

#' @param a,b Tallies of the judge's verdicts in two samples.
#' @return For each region, a flag: are their limits apart? For like samples the
#'   chance of any is under 1 in 250. It only ever widens a limit, so it takes
#'   no share of `delta`.
#' @noRd
plainly_differ <- function(a, b) {
  level <- 0.001 / length(a$n)
  a <- bound_limits(bound_named("exact"), a, level)
  b <- bound_limits(bound_named("exact"), b, level)
  (a$lower > b$upper | b$lower > a$upper) %in% TRUE
}

#' Warn where the unlabelled rows do not match the labelled
#'
#' @param bounds A list with the bound of each metric.
#' @return A character vector from [caution()], or `NULL`.
#' @noRd
check_judge_serves <- function(judge, bounds, layers) {
  bounds <- Filter(function(x) inherits(x, "vouch_judged_bound"), bounds)
  if (length(bounds) == 0) {
    return(NULL)
  }
  unlike <- Reduce(`|`, lapply(bounds, `[[`, "unlike"))
  grouped <- vapply(layers, `[[`, "", "kind") == "groups"
  placed <- if (all(grouped)) sum(bounds[[1]]$verdicts$n) / length(layers)
  c(
    if (any(unlike)) {
      caution(
        "unlike_samples",
        c(
          "The judge's verdicts differ plainly between the labelled and the
           unlabelled rows in {.val {regions}}, so nothing that uses it is
           decided there.",
          i = "The rows to label must be drawn at random from the rest."
        ),
        regions = utils::head(region_names(layers)[unlike], 5)
      )
    },
    if (isTRUE(placed < judge$unlabelled$source$n)) {
      caution(
        "unseen_groups",
        c(
          "Some unlabelled rows are in groups that no labelled row is in, and
           are left out.",
          i = "Check that both tables spell each group alike."
        )
      )
    }
  )
}

# Rounding may not take a verdict outside what a row could be. That is sure
# where the denominator is 1 and the steps end at the range's own ends, or where
# the numerator and the denominator range apart.
rounded_verdict <- function(value, metric, part) {
  at <- match(part, c("num", "den"))
  ends <- c(metric$low[[at]], metric$high[[at]])
  free <- identical(metric$among, 1) && !metric$binary && ends[[1]] != ends[[2]]
  if (!free) {
    return(value)
  }
  step <- abs(diff(ends)) / verdict_steps
  bquote(
    .(min(ends)) + .(step) * floor((.(value) - .(min(ends))) / .(step) + 0.5)
  )
}

#' @export
bound_traits.vouch_judged_bound <- function(bound) {
  new_traits("finite-sample", plans = bound$plans)
}

#' @export
bound_needed.vouch_judged_bound <- function(bound, tally, target, level) {
  bound_needed(bound_named("exact"), tally, target, judge_levels(level)$labels)
}

#' @export
bound_limits.vouch_judged_bound <- function(bound, tally, level) {
  levels <- judge_levels(level)
  alone <- bound_limits(bound_named("exact"), tally, levels$labels)
  limits <- cpp_judged_limits(
    bound$residuals,
    bound$verdicts,
    judge_lambda,
    alone,
    levels$judge,
    thread_count()
  )
  # Limits that cross have failed, and say nothing.
  unused <- limits$lower > limits$upper | bound$lopsided
  Map(
    function(judged, alone, end) {
      ifelse(bound$unlike, end, ifelse(unused, alone, judged))
    },
    limits,
    alone,
    bound$range
  )
}

# The judge's estimate is put in where it helped, and `labels_worth` says how
# much it did.
#' @export
bound_summary.vouch_judged_bound <- function(bound, tally, level) {
  found <- NextMethod()
  alone <- bound_limits(bound_named("exact"), tally, level)
  gain <- ((alone$upper - alone$lower) / (found$upper - found$lower))^2
  gain[!is.finite(gain)] <- 1
  means <- function(part) {
    mean_of_part <- function(tally) sum_part(tally, part) / tally$n
    mean_of_part(bound$residuals) + judge_lambda * mean_of_part(bound$verdicts)
  }
  judged <- means("num") / means("den")
  estimate <- ifelse(gain > 1 & is.finite(judged), judged, found$estimate)
  found$estimate <- pmin(pmax(estimate, found$lower), found$upper)
  found$labels_worth <- round(bound$residuals$n * (gain - 1))
  found
}
