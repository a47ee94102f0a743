# Limits that borrow from a cheap judge; see `core/bounds/judge.h`.

# The weight of the judge's verdicts. It may not be tuned on the labels.
judge_lambda <- 0.8

# Approximate limits take the best of these.
tuned_lambdas <- 0:10 / 10

# The judge's values are rounded to this many steps, so that the unlabelled rows
# make a small histogram. Any function of a verdict is as valid a verdict.
verdict_steps <- 128

#' @param judge A list from [read_judge()].
#' @param outcome The outcome of the true labels.
#' @param metric A list from [new_metric()], with the name of its `bound`.
#' @param plans A flag: should the labels needed be planned with no help from
#'   the judge?
#' @return A bound for one metric: by the judge, where it can help.
#' @noRd
bound_with_judge <- function(judge, outcome, layers, metric, plans = FALSE) {
  judged <- judge$labelled$outcome
  roles <- base_roles(metric_parts(list(metric)), outcome$derived)
  helped <- all(roles %in% names(judged$roles)) &&
    !identical(outcome$roles[roles], judged$roles[roles])
  share <- if (helped && is_summed(metric)) {
    labelled_share(judge$labelled$source, outcome, layers, metric)
  }
  if (is.null(share)) {
    return(bound_named(metric$bound))
  }
  verdict <- lapply(c(num = "num", den = "den"), function(part) {
    rounded_verdict(product_of(metric$among, metric[[part]]), metric, part)
  })
  residual <- function(lambda, scale = share$role) {
    Map(
      function(part, verdict) {
        truth <- product_of(scale, metric$among, metric[[part]])
        bquote(.(truth) - .(lambda) * .(second_roles(verdict)))
      },
      names(verdict),
      verdict
    )
  }
  count <- function(source, outcome, parts) {
    over_all <- lapply(parts, function(parts) {
      utils::modifyList(metric, c(parts, among = 1, binary = FALSE))
    })
    tally_regions(source, outcome, layers, over_all)$tallies
  }
  verdicts <- lapply(judge[c("labelled", "unlabelled")], function(rows) {
    count(rows$source, rows$outcome, list(verdict))[[1]]
  })
  of_both <- function(parts) {
    count(judge$labelled$source, pair_outcomes(share$outcome, judged), parts)
  }
  tuned <- metric$bound == "approximate"
  bound_named(
    if (tuned) "tuned" else "judged",
    plans = plans,
    lopsided = judge$lopsided,
    unlike = plainly_differ(
      verdicts$labelled,
      verdicts$unlabelled,
      metric$bound
    ),
    range = metric_range(metric),
    is_mean = identical(metric$among, 1) && identical(metric$den, 1),
    residuals = of_both(
      lapply(if (tuned) tuned_lambdas else judge_lambda, residual)
    ),
    mistakes = if (tuned) of_both(list(residual(1, scale = 1)))[[1]],
    verdicts = verdicts$unlabelled
  )
}

#' Keep a cluster's cap on the rows that a metric counts
#'
#' A residual is summed over all of a cluster's rows, so the truth's part in it
#' must be scaled back.
#' @return A list of the `role` to scale it by, and an `outcome` that has it; or
#'   `NULL` where that cannot be done.
#' @noRd
labelled_share <- function(source, outcome, layers, metric) {
  if (is.null(source$columns$cluster) || identical(metric$among, 1)) {
    return(list(role = 1, outcome = outcome))
  }
  if (is.null(source$db) && length(layers) == 1) {
    among <- eval(metric$among, role_values(outcome, rows_of(source)))
    share <- cap_correction(source, locate(layers[[1]], source)$codes, among)
    list(role = quote(share), outcome = with_roles(outcome, share = share))
  }
}

#' @param a,b Tallies of the judge's verdicts in two samples.
#' @return For each region, a flag: are their limits apart? For like samples the
#'   chance of any is under 1 in 250. It only ever widens a limit, so it takes
#'   no share of `delta`.
#' @noRd
plainly_differ <- function(a, b, method) {
  level <- 0.001 / length(a$n)
  a <- bound_limits(bound_named(method), a, level)
  b <- bound_limits(bound_named(method), b, level)
  (a$lower > b$upper | b$lower > a$upper) %in% TRUE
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
    bound$residuals[[1]],
    bound$verdicts,
    judge_lambda,
    bound$is_mean,
    alone,
    levels$judge,
    thread_count()
  )
  where_judge_serves(bound, limits, alone)
}

#' @param limits,alone Lists of `lower` and `upper`: with the judge, and
#'   without.
#' @return Those that may be used.
#' @noRd
where_judge_serves <- function(bound, limits, alone) {
  # Limits that cross have failed, and say nothing.
  unused <- !(limits$lower <= limits$upper) %in% TRUE | bound$lopsided
  Map(
    function(judged, alone, end) {
      ifelse(bound$unlike, end, ifelse(unused, alone, judged))
    },
    limits[c("lower", "upper")],
    alone,
    bound$range
  )
}

# The judge's estimate is put in where it helped, and `labels_worth` says how
# much it did.
#' @export
bound_summary.vouch_judged_bound <- function(bound, tally, level) {
  judged <- judged_estimates(bound$residuals[[1]], bound$verdicts, judge_lambda)
  alone <- bound_limits(bound_named("exact"), tally, level)
  with_judge_worth(NextMethod(), judged, alone, bound)
}

#' @export
bound_std_errors.vouch_judged_bound <- function(bound, tally, found) {
  errors <- bound_std_errors(bound_named("exact"), tally, found)
  errors$std_error <- found$std_error %|% errors$std_error
  errors
}

#' @param residuals,verdicts Tallies of the labelled and the unlabelled units.
#' @param lambda The judge's weight.
#' @return A data frame of each cell's `estimate` and its `std_error`; the `den`
#'   of that ratio; and the part of its variance that is `borrowed` from the
#'   unlabelled units.
#' @noRd
judged_estimates <- function(residuals, verdicts, lambda) {
  means <- lapply(list(residuals, verdicts), unit_means)
  both <- function(part) means[[1]][[part]] + lambda * means[[2]][[part]]
  den <- both("den")
  ratio <- both("num") / den
  variance <- function(tally) {
    units <- centred_units(tally, ratio)
    squares <- units$count * units$num^2
    cpp_tally_codes(units$cell, length(ratio), squares) /
      (describe_tally(tally)$units * den)^2
  }
  borrowed <- lambda^2 * variance(verdicts)
  vctrs::data_frame(
    estimate = ratio,
    std_error = ifelse(den > 0, sqrt(variance(residuals) + borrowed), NaN),
    den = den,
    borrowed = borrowed
  )
}

#' @param ratio A double vector with a value for each cell.
#' @return A histogram of the units' numerators, less `ratio` times their
#'   denominators, about each cell's mean.
#' @noRd
centred_units <- function(tally, ratio) {
  entries <- tally$histogram
  means <- unit_means(tally)
  cell <- entries$cell
  vctrs::data_frame(
    cell = cell,
    num = entries$num -
      means$num[cell] -
      ratio[cell] * ((entries[["den"]] %||% 1) - means$den[cell]),
    count = entries[["count"]] %||% 1
  )
}

#' @return A list of each cell's `units`, and their mean `num` and `den`.
#' @noRd
unit_means <- function(tally) {
  units <- describe_tally(tally)$units
  list(
    units = units,
    num = sum_part(tally, "num") / units,
    den = sum_part(tally, "den") / units
  )
}

#' @param found A data frame from [bound_summary()].
#' @param judged A data frame of the `estimate` with the judge's help, and its
#'   `std_error`.
#' @param alone A list of the limits without it.
#' @noRd
with_judge_worth <- function(found, judged, alone, bound) {
  gain <- ((alone$upper - alone$lower) / (found$upper - found$lower))^2
  gain[!is.finite(gain)] <- 1
  helped <- gain > 1 & is.finite(judged$estimate)
  estimate <- ifelse(helped, judged$estimate, found$estimate)
  found$estimate <- pmin(pmax(estimate, found$lower), found$upper)
  found$std_error <- ifelse(helped, judged$std_error, NA_real_)
  found$labels_worth <- round(bound$residuals[[1]]$n * (gain - 1))
  found
}
