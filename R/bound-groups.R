# Each group against another. The bound holds the `inner` bound of one group,
# and the `scale`, `reference` and `apart` of contrast_groups().

#' @export
bound_traits.vouch_groups_bound <- function(bound) {
  new_traits(bound_traits(bound$inner)$guarantee, plans = FALSE)
}

#' @export
bound_summary.vouch_groups_bound <- function(bound, tally, level) {
  contrast_groups(
    tally,
    bound$inner,
    level,
    bound$scale,
    bound$reference,
    bound$apart
  )
}

#' Set each group against a reference, or against the highest other group
#'
#' The least of a group's ratios to the others is below a limit only if one
#' fixed ratio is, so the lower limit pays nothing for their number. The upper
#' limit may come from any of them, and does pay.
#' @param scale A string: "ratio" or "difference".
#' @param reference The number of a group, or `NULL`.
#' @param apart A flag: do the groups share no unit?
#' @return A data frame with a row for each group: its `own` estimate, `n` and
#'   `units`; the `other` group, and the estimate `of_other`; and the contrast's
#'   `estimate`, `lower` and `upper`.
#' @noRd
contrast_groups <- function(tally, bound, level, scale, reference, apart) {
  found <- describe_tally(tally)
  size <- length(tally$n)
  other <- rep_len(reference %||% highest_other(found$estimate), size)
  contrast <- function(a, b, unknown) {
    value <- if (scale == "ratio") a / b else a - b
    replace(value, is.nan(value), unknown)
  }
  # Where limits are slow to find, two of them must do.
  stepped <- apart &&
    is.null(tally$estimate) &&
    (is_count_tally(tally) || bound$name == "approximate")
  class <- if (stepped) round(log2(pmax(found$units, 1)) / 2) else numeric(size)
  limit <- limit_finder(bound, tally)
  side <- function(upper, level, rivals, pick) {
    pairs <- expand.grid(own = unique(class), rival = unique(class[rivals]))
    each <- Map(
      function(own, rival) {
        own <- which(class == own)
        rival <- rivals[class[rivals] == rival]
        steps <- level_pairs(
          level,
          if (stepped) 2^(class[own[[1]]] - class[rival[[1]]])
        )
        values <- Map(
          function(first, second) {
            against <- replace(
              rep(NA_real_, size),
              rival,
              limit(rival, second, !upper)
            )
            contrast(
              limit(own, first, upper),
              pick(against)[own],
              if (upper) Inf else least_contrast[[scale]]
            )
          },
          steps$first,
          steps$second
        )
        replace(
          rep(NA_real_, size),
          own,
          do.call(if (upper) pmax else pmin, values)
        )
      },
      pairs$own,
      pairs$rival
    )
    do.call(pmin, c(each, na.rm = TRUE))
  }
  upper_against <- function(rivals) {
    side(
      TRUE,
      level_of_a_part(level, if (is.null(reference)) size - 1 else 1),
      sort(unique(rivals)),
      function(limits) limits[rivals]
    )
  }
  # The highest estimate may be a tiny group's, which proves nothing.
  surest <- if (is.null(reference)) {
    highest_other(limit(seq_len(size), level_pairs(level, NULL)$first, FALSE))
  }
  vctrs::data_frame(
    own = found$estimate,
    n = tally$n,
    units = found$units,
    other = other,
    of_other = found$estimate[other],
    estimate = contrast(found$estimate, found$estimate[other], NA),
    lower = side(
      FALSE,
      level,
      reference %||% seq_len(size),
      if (is.null(reference)) {
        function(limits) limits[highest_other(limits)]
      } else {
        function(limits) limits[other]
      }
    ),
    upper = do.call(
      pmin,
      lapply(unique(list(other, surest %||% other)), upper_against)
    )
  )
}

least_contrast <- c(ratio = 0, difference = -Inf)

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
