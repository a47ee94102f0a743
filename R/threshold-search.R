# Which thresholds can be certified, and which of them to take. Each end of a
# target is on one of three sides: it sets a "floor" under the threshold, or a
# "ceiling" over it; or, if its metric is not monotone, it is tested in a
# "chain".

#' @param sweep A list from [with_ladder()].
#' @param choices A list of the settings of [certify_threshold()].
#' @param guide A list from [read_scored_rows()], or `NULL`.
#' @return A list: the `ends`, from [target_ends()]; the `bound`, and each
#'   side's `level`; the metric to `maximise`, or else whether to go `high`; the
#'   `grid`, if there is one, and whether it is of a `probability`; the sweep
#'   that is `tested` on it; and any `note`. It has the parts of
#'   [threshold_guide()] too.
#' @noRd
plan_search <- function(sweep, choices, guide = NULL) {
  ends <- target_ends(choices$specs)
  chained <- "chain" %in% ends$side
  guided <- if (!is.null(guide)) threshold_guide(guide, sweep, chained)
  placed <- if (chained && is.null(choices$grid) && !choices$probability) {
    place_grid(guided[["guide"]] %||% sweep, is.null(guided[["guide"]]))
  }
  high <- ends$high[!is.na(ends$high)][1]
  list(
    ends = ends,
    level = level_of_a_part(choices$delta, length(unique(ends$side))),
    maximise = maximised_metric(choices),
    high = isTRUE(high),
    grid = choices$grid %||% placed$grid %||% if (chained) probability_grid,
    probability = choices$probability,
    tested = placed$sweep %||% sweep,
    note = placed$note,
    guide = guided[["guide"]],
    guide_note = guided$guide_note
  )
}

#' @param choices A fit, or a list of its settings.
#' @return The name of the metric whose best estimate picks the threshold, or
#'   `NULL` if a requirement says which way to go.
#' @noRd
maximised_metric <- function(choices) {
  ends <- target_ends(choices$specs)
  choices[["maximise"]] %||% if (all(is.na(ends$high))) ends$name[[1]]
}

#' @inheritParams maximised_metric
#' @return A flag: is the threshold taken where a noisy estimate peaks? That
#'   picks out the sample's luck, which no limit at one threshold allows for.
#' @noRd
seeks_peak <- function(choices) {
  name <- maximised_metric(choices)
  !is.null(name) && !metric_trend(name)$always
}

#' @return A data frame with a row for each end of each target: the metric's
#'   `name`, the `target`, whether it is `at_most` that, its `side`, and whether
#'   it is easily met at a low threshold, so that one would go `high`.
#' @noRd
target_ends <- function(specs) {
  ends <- vctrs::data_frame(
    name = rep(spec_names(specs), each = 2),
    target = as.vector(do.call(rbind, spec_targets(specs))),
    at_most = rep(c(FALSE, TRUE), length(specs))
  )
  ends <- vctrs::vec_slice(ends, is.finite(ends$target))
  trends <- stack_frames(lapply(ends$name, metric_trend))
  ends$high <- trends$rises != ends$at_most
  ends$side <- ifelse(
    trends$always,
    c("floor", "ceiling")[ends$high + 1],
    "chain"
  )
  ends
}

#' @return A data frame of one row: whether a metric `rises` as more rows are
#'   flagged, which is `NA` if it has a peak; and whether it `always` does so.
#' @noRd
metric_trend <- function(name) {
  metric <- priced_metric(name, 0.5)
  values <- list(
    event = c(0, 1, 0, 1),
    flag = c(0, 0, 1, 1),
    wrong = c(0, 1, 1, 0)
  )
  part <- function(expr) eval(expr, values) + numeric(4)
  num <- part(product_of(metric$among, metric$num))
  gain <- num[3:4] - num[1:2]
  always <- !"flag" %in% all.vars(metric$among) && prod(gain) >= 0
  # Among the flagged or the unflagged, flagging more thins out the events.
  one_side <- identical(all.vars(metric$among), "flag")
  vctrs::data_frame(
    rises = if (always) {
      sum(gain) > 0
    } else if (one_side) {
      sum(num * (1 - values$event)) > 0
    } else {
      NA
    },
    always = always
  )
}

#' @return A list. The `cuts` are each region's threshold, or `NA`. The `scopes`
#'   are the sets of regions that share one. For each region, `floor` is the
#'   lowest that it allows and `ceiling` the lowest that it forbids, each `NA`
#'   if none passes. For each scope, the chain's `p_values` and what `passed`
#'   are matrices with a column for each point of the grid.
#' @noRd
search_thresholds <- function(sweep, plan, choices) {
  regions <- seq_along(sweep$rows)
  scopes <- if (choices$per_region) as.list(regions) else list(regions)
  # One threshold fails only if its most binding region does, so the regions
  # that share it need no shares of delta.
  level <- level_of_a_row(plan$level, length(scopes))
  found <- c(
    list(
      scopes = scopes,
      level = level,
      floor = furthest_scores(sweep, plan, "floor", level),
      ceiling = furthest_scores(sweep, plan, "ceiling", level)
    ),
    test_grid(plan, scopes)
  )
  cuts <- vapply(seq_along(scopes), choose_threshold, 0, sweep, plan, found)
  c(found, list(cuts = rep_len(cuts, length(regions))))
}

#' @param ends Some rows of [target_ends()].
#' @param at A double vector of thresholds, for the regions in turn.
#' @return For each of `at`, the p-value of missing any of those targets.
#' @noRd
worst_p_values <- function(sweep, ends, at) {
  each <- Map(
    function(name, target, at_most) {
      test_thresholds(sweep, priced_metric(name), at, target, at_most)$p_value
    },
    ends$name,
    ends$target,
    ends$at_most
  )
  do.call(pmax, unname(each))
}

#' @return The score in each region at which one side's tests stop passing.
#' @noRd
furthest_scores <- function(sweep, plan, side, level) {
  ends <- plan$ends[plan$ends$side == side, ]
  floor <- side == "floor"
  if (nrow(ends) == 0) {
    return(rep(if (floor) -Inf else Inf, length(sweep$rows)))
  }
  passes <- function(at) worst_p_values(sweep, ends, at) <= level
  furthest_passing(sweep, passes, floor)
}

#' Test the requirements that are not monotone, along the grid
#'
#' A chain may start at a few fixed places, and runs the way that one would go.
#' With a guide, four fifths of `delta` start where that shows the surest pass.
#' @noRd
test_grid <- function(plan, scopes) {
  ends <- plan$ends[plan$ends$side == "chain", ]
  grid <- plan$grid
  if (nrow(ends) == 0) {
    return(list(passed = matrix(TRUE, length(scopes), length(grid))))
  }
  at <- rep(grid, each = length(plan$tested$rows))
  by_scope <- function(sweep, least = 0) {
    p <- matrix(worst_p_values(sweep, ends, at), length(sweep$rows))
    p[sweep$rows < least, ] <- 0
    if (length(scopes) == 1) t(apply(p, 2, max)) else p
  }
  p <- by_scope(plan$tested)
  high <- isTRUE(ends$high[!is.na(ends$high)][1] %|% plan$high)
  way <- order(grid, decreasing = !high)
  usual <- chain_starts(grid, ends, plan$probability)[way]
  shares <- matrix(usual, length(grid), length(scopes))
  if (!is.null(plan[["guide"]])) {
    seen <- by_scope(plan$guide, fewest_guide_rows)
    shares <- shares +
      4 * sum(usual) * apply(seen[, way, drop = FALSE], 1, surest_start, usual)
  }
  passed <- array(FALSE, dim(p))
  passed[, way] <- t(pass_along(
    t(p[, way, drop = FALSE]),
    shares,
    plan$level
  ))
  list(p_values = p, passed = passed)
}

#' @return Each threshold's share of `delta`, to scale. It may depend on the
#'   grid and the targets, but not on the rows.
#' @noRd
chain_starts <- function(grid, ends, probability) {
  shares <- function(places) tabulate(places, length(grid)) / length(places)
  aimed <- ends[!is.na(ends$high), ][1, ]
  if (!probability) {
    # A predictive value is most plainly met near one end of the scores.
    along <- c(0.04, 0.07, 0.1, 0.14, 0.2, 0.3, 0.5, 0.75)
    along <- c(along[!isFALSE(aimed$high)], 1 - along[!isTRUE(aimed$high)])
    return(shares(ceiling(along * length(grid))))
  }
  nearest <- function(at) vapply(at, function(x) which.min(abs(grid - x)), 0L)
  spread <- shares(nearest(c(0.001, 0.003, 0.01, 0.03, 1:9 / 10, 0.97, 0.995)))
  if (is.na(aimed$high)) {
    return(spread)
  }
  # If the score is calibrated, that is a little to the safe side of the value.
  of_events <- identical(known_metrics[[aimed$name]]$num, quote(event))
  rate <- if (of_events) aimed$target else 1 - aimed$target
  safer <- c(0.2, 0.5, 0.8) * if (aimed$high) -1 else 1
  spread + 3 * shares(nearest(stats::plogis(stats::qlogis(rate) + safer)))
}

#' @param i The number of a scope.
#' @param found A list as from [search_thresholds()], without its `cuts`.
#' @return Its threshold, or `NA`.
#' @noRd
choose_threshold <- function(i, sweep, plan, found) {
  regions <- found$scopes[[i]]
  floor <- max(found$floor[regions])
  ceiling <- min(found$ceiling[regions])
  scores <- scores_in(sweep$ladder, regions)
  if (anyNA(c(floor, ceiling)) || length(scores) == 0) {
    return(NA_real_)
  }
  at <- plan$grid[found$passed[i, ]] %||%
    c(
      if (is.null(plan$maximise)) c(floor, min(scores)) else scores,
      just_below(min(ceiling, max(scores)), sweep, plan)
    )
  # A threshold must flag some rows, and not all.
  at <- at[at >= max(floor, min(scores)) & at < min(ceiling, max(scores))]
  if (length(at) == 0) {
    return(NA_real_)
  }
  if (is.null(plan$maximise)) {
    return(if (plan$high) max(at) else min(at))
  }
  value <- estimate_at(sweep, plan$maximise, at, pooled_scores(sweep, regions))
  lower <- known_metrics[[plan$maximise]]$better %in% "lower"
  at[[order(if (lower) value else -value, -at)[[1]]]]
}

scores_in <- function(ladder, regions) {
  if (length(regions) == length(ladder$size)) {
    return(ladder$score)
  }
  ladder$score[
    cumsum(ladder$size)[[regions]] - seq_len(ladder$size[[regions]]) + 1
  ]
}

#' @return The scores of some regions' rows, ranked as one cell.
#' @noRd
pooled_scores <- function(sweep, regions) {
  if (length(sweep$rows) == 1) {
    return(sweep$ranked)
  }
  sizes <- sweep$sizes
  inside <- Map(
    function(codes, offset) (codes + offset) %in% regions,
    sweep$codes,
    cumsum(sizes) - sizes
  )
  codes <- cpp_holding_codes(Reduce(`|`, inside))
  rank_scores(sweep, codes, 1L)
}

#' A short number just below a score, so that the score is flagged
#'
#' It looks only at the rows that the ceiling rests on, so that the other class
#' has no say in it.
#' @noRd
just_below <- function(score, sweep, plan) {
  names <- plan$ends$name[plan$ends$side == "ceiling"]
  if (!plan$high && is.null(plan$maximise)) {
    return(NULL)
  }
  among <- unique(lapply(known_metrics[names], `[[`, "among"))
  own <- if (length(among) == 1) eval(among[[1]], sweep$values) else 1
  found <- cpp_scores_below(sweep$score, own, score)
  before <- found$before
  gap <- if (before > -Inf) score - before else max(abs(score), 1e-300)
  whole <- found$whole && found$largest > 1
  near <- if (whole) score - 1 else roundest(score - gap / 100, score)
  if (near < score) near else before
}
