#' @return The same metric, of the second model.
#' @noRd
second_metric <- function(metric) {
  parts <- c("num", "among", "den")
  replace(metric, parts, lapply(metric[parts], second_roles, but = "event"))
}

#' @return The metric that is the first less the second, where they are out of
#'   the same rows and have a direction or none; else `NULL`.
#' @noRd
paired_metric <- function(first, second) {
  shared <- c("among", "den")
  if (!identical(first[shared], second[shared]) || first$better %in% "near 1") {
    return(NULL)
  }
  width <- diff(metric_range(first))
  utils::modifyList(
    first,
    list(
      num = bquote(.(first$num) - (.(second$num))),
      low = c(-width, 1),
      high = c(width, 1),
      binary = FALSE
    )
  )
}

#' @return A list of the `least` and the `most` that the difference may be.
#' @noRd
margin_targets <- function(metric, margin) {
  list(
    least = if (metric$better %in% c("higher", NA)) -margin else -Inf,
    most = if (metric$better %in% c("lower", NA)) margin else Inf
  )
}

#' @param tallies A list: the two models' tallies, and any of their difference.
#' @param sizes Each region's rows.
#' @return A data frame with a row for each region.
#' @noRd
compare_metric <- function(metric, tallies, margin, level, sizes) {
  bound <- bound_named(metric$bound)
  estimates <- lapply(tallies[1:2], function(tally) {
    describe_tally(tally)$estimate
  })
  near_one <- metric$better %in% "near 1"
  if (length(tallies) == 3) {
    found <- bound_metric(tallies[[3]], bound, level)
    needed_for <- needed_by_bound(bound, tallies[[3]], level)
    judged <- found
  } else {
    # A distance from 1 rests on both of each model's limits.
    each <- lapply(
      tallies,
      bound_metric,
      bound,
      level_of_a_part(level, if (near_one) 4 else 2)
    )
    found <- subtract_limits(each[[1]], each[[2]])
    judged <- if (near_one) {
      do.call(subtract_limits, unname(lapply(each, distance_from_one)))
    } else {
      found
    }
    needed_for <- needed_by_scaling(judged, level)
  }
  targets <- margin_targets(
    if (near_one) list(better = "lower") else metric,
    margin
  )
  status <- status_within(judged, targets$least, targets$most)
  needed <- needed_within(
    status == "undecided",
    judged$estimate,
    targets$least,
    targets$most,
    needed_for
  )
  vctrs::data_frame(
    metric = metric$name,
    n = found$n,
    estimate = estimates[[1]],
    baseline = estimates[[2]],
    difference = estimates[[1]] - estimates[[2]],
    found[c("lower", "upper")],
    status = status,
    better = switch(
      metric$better,
      higher = judged$lower > 0,
      lower = ,
      "near 1" = judged$upper < 0,
      NA
    ),
    margin = margin,
    n_needed = needed,
    rows_needed = rows_for_units(needed, found$units, sizes),
    units = found$units
  )
}

subtract_limits <- function(first, second) {
  first$estimate <- first$estimate - second$estimate
  first$lower <- first$lower - second$upper
  first$upper <- first$upper - second$lower
  first
}

distance_from_one <- function(found) {
  found[c("estimate", "lower", "upper")] <- list(
    abs(found$estimate - 1),
    pmax(found$lower - 1, 1 - found$upper, 0),
    pmax(found$upper - 1, 1 - found$lower)
  )
  found
}
