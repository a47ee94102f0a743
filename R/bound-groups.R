# Each group against another. The bound holds the `inner` bound of one group;
# the `scale`, "ratio" or "difference"; the number of the `reference` group, or
# `NULL`; and two flags: are the groups `apart`, sharing no unit, and is the
# `best` group the "highest" or the "lowest"? It says if the metric is `binary`.

#' @export
bound_traits.vouch_groups_bound <- function(bound) {
  new_traits(bound_traits(bound$inner)$guarantee, plans = FALSE)
}

# Where the best is the highest, the least of a group's ratios to the others is
# below a limit only if one fixed ratio is. So the lower limit pays nothing for
# their number. The upper limit may come from any of them, and does pay. Where
# the best is the lowest, the sides change places.
#' @export
bound_summary.vouch_groups_bound <- function(bound, tally, level) {
  found <- describe_tally(tally)
  size <- length(tally$n)
  reference <- bound$reference
  high <- bound$best == "highest"
  best_other <- function(x) highest_other(if (high) x else -x)
  other <- rep_len(reference %||% best_other(found$estimate), size)
  limit <- limit_finder(bound$inner, tally)
  side <- side_finder(bound, tally, found$units, limit)
  against <- function(rivals) {
    side(
      high,
      level_of_a_part(level, if (is.null(reference)) size - 1 else 1),
      sort(unique(rivals)),
      function(limits) limits[rivals]
    )
  }
  # The best estimate may be a tiny group's, which proves nothing.
  surest <- if (is.null(reference)) {
    best_other(limit(seq_len(size), level_pairs(level, NULL)$first, !high))
  }
  limits <- list(
    side(!high, level, reference %||% seq_len(size), function(limits) {
      limits[if (is.null(reference)) best_other(limits) else other]
    }),
    do.call(
      if (high) pmin else pmax,
      lapply(unique(list(other, surest %||% other)), against)
    )
  )
  vctrs::data_frame(
    own = found$estimate,
    n = tally$n,
    units = found$units,
    other = other,
    of_other = found$estimate[other],
    estimate = contrast(bound, found$estimate, found$estimate[other], NA),
    lower = limits[[2 - high]],
    upper = limits[[1 + high]]
  )
}

#' @export
bound_std_errors.vouch_groups_bound <- function(bound, tally, found) {
  own <- bound_std_errors(bound$inner, tally, count_summary(tally))
  other <- vctrs::vec_slice(own, found$other)
  contrast_std_errors(own, other, bound$apart, found$estimate, bound$scale)
}

#' @param unknown What to give for 0 over 0.
#' @noRd
contrast <- function(bound, a, b, unknown) {
  value <- if (bound$scale == "ratio") a / b else a - b
  replace(value, is.nan(value), unknown)
}

#' @param units A double vector: each group's.
#' @param limit A function from [limit_finder()].
#' @return A function that gives one limit of every group's contrast. It takes
#'   the flag `upper`; a `level`; the groups that are `rivals`; and a function
#'   to `pick` each group's own from among the rivals' limits.
#' @noRd
side_finder <- function(bound, tally, units, limit) {
  size <- length(units)
  # Where limits are slow to find, two of them must do.
  stepped <- bound$apart &&
    is.null(tally$estimate) &&
    (bound$binary || bound$inner$name == "approximate")
  class <- if (stepped) round(log2(pmax(units, 1)) / 2) else numeric(size)
  spread <- function(at, x) replace(rep(NA_real_, size), at, x)
  function(upper, level, rivals, pick) {
    pairs <- expand.grid(own = unique(class), rival = unique(class[rivals]))
    each <- Map(
      function(own, rival) {
        lean <- if (stepped) 2^(own - rival)
        own <- which(class == own)
        rival <- rivals[class[rivals] == rival]
        worst <- function(steps) {
          values <- Map(
            function(first, second) {
              contrast(
                bound,
                limit(own, first, upper),
                pick(spread(rival, limit(rival, second, !upper)))[own],
                if (upper) Inf else least_contrast[[bound$scale]]
              )
            },
            steps$first,
            steps$second
          )
          do.call(if (upper) pmax else pmin, values)
        }
        if (stepped && bound$scale == "ratio") {
          spread(own, ratio_limit(worst, level, lean, upper))
        } else {
          spread(own, worst(level_pairs(level, lean)))
        }
      },
      pairs$own,
      pairs$rival
    )
    do.call(if (bound$best == "highest") pmin else pmax, c(each, na.rm = TRUE))
  }
}

least_contrast <- c(ratio = 0, difference = -Inf)

#' One limit of a ratio, from a staircase for each range of its values
#'
#' The larger the ratio, the more of its doubt comes from the denominator. Only
#' the staircase of the true ratio's range can mislead, so each has the whole
#' level.
#' @param worst A function of a list from [level_pairs()], which gives limits.
#' @inheritParams level_pairs
#' @return The furthest value that its own range's staircase allows.
#' @noRd
ratio_limit <- function(worst, level, lean, upper) {
  edges <- c(-Inf, 2^c(-2.75, -1.75, -0.75, 0.75, 1.75, 2.75), Inf)
  leans <- lean * 2^c(-2.5, -1.7, -1, 0, 1, 1.7, 2.5)
  found <- NA_real_
  for (i in if (upper) 7:1 else 1:7) {
    ends <- edges[i + 0:1]
    settles <- function(x) {
      is.na(found) & (if (upper) x >= ends[[1]] else x <= ends[[2]])
    }
    steps <- level_pairs(level, leans[[i]])
    # The least levels give a limit beyond every pair's, and are quick to try.
    if (any(settles(worst(lapply(steps, min))), na.rm = TRUE)) {
      limit <- worst(steps)
      within <- pmin(pmax(limit, ends[[1]]), ends[[2]])
      found <- ifelse(settles(limit) %in% TRUE, within, found)
    }
  }
  found
}

#' @return For each value, the place of the highest of the others.
#' @noRd
highest_other <- function(x) {
  top <- order(-x)[1:2]
  replace(rep(top[[1]], length(x)), top[[1]], top[[2]])
}

#' @param lean For independent groups, about the second's margin over the
#'   first's; else `NULL`.
#' @return A list of `first` and `second`: pairs of levels, of which at least
#'   one has both its limits hold, but for a chance of `level`.
#' @noRd
level_pairs <- function(level, lean) {
  if (is.null(lean)) {
    half <- level_of_a_part(level, 2)
    return(list(first = half, second = half))
  }
  cpp_staircase(level, min(8, max(lean, 1 / 8)))
}

#' @return A function of `cells`, a `level` and the flag `upper`, which gives
#'   their limits. Those that are slow to find are found once for each level.
#' @noRd
limit_finder <- function(bound, tally) {
  known <- list()
  function(cells, level, upper) {
    if (is_count_tally(tally) && bound$name == "exact") {
      return(cpp_exact_limit(tally$total[cells], tally$n[cells], level, upper))
    }
    key <- sprintf("%a", level)
    known[[key]] <<- known[[key]] %||% bound_summary(bound, tally, level)
    known[[key]][[if (upper) "upper" else "lower"]][cells]
  }
}
