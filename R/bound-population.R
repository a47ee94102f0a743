# Limits for a known population, from rows that were drawn without replacement.
# The bound holds the `population`, from read_population(); and the `counts` of
# its metric, if that has exact limits.

#' @param metric A list from [new_metric()].
#' @noRd
bound_for_population <- function(population, outcome, layers, metric) {
  counts <- if (!is.null(population$rows)) {
    hidden_counts(population, outcome, layers, metric)
  } else if (!population$pooled) {
    share_counts(population$sample, outcome, layers, metric)
  }
  bound_named("population", population = population, counts = counts)
}

#' @return The name of a metric's one role that only a label can tell, if it is
#'   a yes or a no; else `NULL`.
#' @noRd
hidden_role <- function(metric, outcome, values) {
  roles <- setdiff(
    base_roles(metric[c("num", "among")], outcome$derived),
    "flag"
  )
  plain <- is.null(metric$statistic) && length(roles) <= 1
  if (plain && is.logical(values[[c(roles, "flag")[[1]]]])) {
    c(roles, "event")[[1]]
  }
}

#' @return For a share of rows, a list of each region's `n` and `total`, and
#'   whether it is out of `all` the rows; else `NULL`.
#' @noRd
share_counts <- function(sample, outcome, layers, metric) {
  values <- role_values(outcome, rows_of(sample))
  own <- is.symbol(metric$num) && identical(metric$den, 1)
  if (metric$binary || (own && is.logical(eval(metric$num, values)))) {
    tally <- tally_regions(sample, outcome, layers, list(metric))$tallies[[1]]
    c(
      tally[c("n", "total")],
      all = identical(metric$among, 1) && is_everywhere(layers)
    )
  }
}

#' @return `NULL` unless a metric is fixed by how many rows on each side have
#'   its hidden role. Else a list: a matrix of those `seen` among the drawn, and
#'   a function that gives the metric's `value` in a region from the two
#'   numbers.
#' @noRd
hidden_counts <- function(population, outcome, layers, metric) {
  sample <- population$sample
  values <- role_values(outcome, rows_of(sample))
  role <- hidden_role(metric, outcome, values)
  if (is.null(role)) {
    return(NULL)
  }
  patterns <- rlang::set_names(
    list(c(0, 1, 0, 1), c(0, 0, 1, 1)),
    c(role, "flag")
  )
  patterns <- role_values(outcome, list(), patterns)
  scored <- "score" %in% all.vars(metric$den)
  each <- function(part) {
    eval(product_of(metric$among, part), patterns) + numeric(4)
  }
  hidden <- (values[[role]] %||% FALSE) *
    (sample$counts %||% rep(1, nrow(rows_of(sample))))
  list(
    seen = side_counts(side_cells(sample, outcome, layers), layers, hidden),
    value = function(unflagged, flagged, rows, score) {
      counts <- cbind(
        rows[[1]] - unflagged,
        unflagged,
        rows[[2]] - flagged,
        flagged
      )
      drop(counts %*% each(metric$num)) /
        if (scored) score %||% NA else drop(counts %*% each(metric$den))
    }
  )
}

#' @export
bound_traits.vouch_population_bound <- function(bound) {
  new_traits("finite-sample", plans = FALSE)
}

#' @param size The number of regions.
#' @return For each, the least share that was drawn of either of its sides.
#' @noRd
share_drawn <- function(population, size) {
  if (is.null(population$rows)) {
    return(rep(population$sample$n / population$size, size))
  }
  shares <- ifelse(population$rows > 0, population$drawn / population$rows, 1)
  apply(shares, 1, min)
}

#' @export
bound_std_errors.vouch_population_bound <- function(bound, tally, found) {
  errors <- bound_std_errors(bound_named("exact"), as_histogram(tally), found)
  drawn <- share_drawn(bound$population, length(tally$n))
  errors$std_error <- found$std_error %|%
    (errors$std_error * sqrt(1 - drawn))
  errors$size[drawn == 1 | (found$lower == found$upper) %in% TRUE] <- Inf
  errors
}

# Where no exact limits exist, approximate ones shrink with the share drawn.
#' @export
bound_summary.vouch_population_bound <- function(bound, tally, level) {
  population <- bound$population
  found <- bound_summary(bound_named("approximate"), tally, level)
  drawn <- share_drawn(population, nrow(found))
  known <- !is.na(found$estimate)
  for (end in c("lower", "upper")) {
    margin <- (found[[end]] - found$estimate) * sqrt(1 - drawn)
    found[[end]][known] <- (found$estimate + replace(margin, drawn == 1, 0))[
      known
    ]
  }
  proved <- drawn == 1
  found$std_error <- NA_real_
  if (!is.null(bound$counts)) {
    exact <- if (is.null(population$rows)) share_limits else side_limits
    exact <- exact(bound, level, metric_range(tally))
    use <- !is.na(exact$lower) & !proved
    found[use, names(exact)] <- exact[use, ]
    proved <- proved | use
  }
  found$guarantee <- ifelse(proved, "finite-sample", "approximate")
  found$most_rows <- if (is.null(population$rows)) {
    population$size
  } else {
    rowSums(population$rows)
  }
  found
}

#' @return A data frame of `lower` and `upper`, for a share of a population of
#'   which only the size is known.
#' @noRd
share_limits <- function(bound, level, range) {
  counts <- bound$counts
  size <- bound$population$size
  # Out of an unknown number of rows, a hypergeometric count is still a sum of
  # independent trials.
  limits <- if (counts$all) {
    lapply(
      cpp_population_limits(counts$total, counts$n, size, level),
      `/`,
      size
    )
  } else {
    cpp_unequal_limits(counts$total, counts$n, min(level, 0.25))
  }
  vctrs::new_data_frame(limits)
}

#' @param range The least and the most that the metric can be.
#' @return A data frame of the `estimate`, `lower`, `upper` and `std_error`,
#'   which are `NA` where a side that matters was not drawn evenly.
#' @noRd
side_limits <- function(bound, level, range) {
  population <- bound$population
  value <- bound$counts$value
  # Which way the metric moves with each side's count, wherever that stands.
  at <- function(x) value(x[[1]], x[[2]], c(4, 4), 1)
  way <- sign(c(at(c(2, 1)), at(c(1, 2))) - at(c(1, 1)))
  stack_frames(lapply(seq_len(nrow(population$rows)), function(i) {
    rows <- population$rows[i, ]
    drawn <- population$drawn[i, ]
    seen <- bound$counts$seen[i, ]
    open <- way != 0 & drawn < rows
    if (any(open & !population$evenly[i, ])) {
      return(vctrs::data_frame(
        estimate = NA_real_,
        lower = NA_real_,
        upper = NA_real_,
        std_error = NA_real_
      ))
    }
    spread <- rows * sqrt((1 - drawn / rows) / pmax(drawn, 1))
    levels <- if (all(open)) {
      level_pairs(level, spread[[2]] / spread[[1]])
    } else {
      list(level, level)
    }
    events <- Map(cpp_population_limits, seen, drawn, rows, levels)
    of <- function(counts) {
      value(counts[[1]], counts[[2]], rows, population$score[i])
    }
    limit <- function(side) {
      of(Map(`[[`, events, ifelse(way == side, "upper", "lower")))
    }
    guess <- ifelse(open, rows * seen / drawn, seen)
    # Each side is a stratum, and the metric is nearly linear in its count.
    slopes <- c(of(guess + c(1e-4, 0)), of(guess + c(0, 1e-4))) - of(guess)
    variances <- guess * (rows - guess) * (1 - drawn / rows) / (drawn - 1)
    vctrs::data_frame(
      estimate = replace(of(guess), is.nan(of(guess)), NA),
      lower = min(replace(limit(-1), is.na(limit(-1)), range[[1]])),
      upper = max(replace(limit(1), is.na(limit(1)), range[[2]])),
      std_error = sqrt(sum((variances * (1e4 * slopes)^2)[open]))
    )
  }))
}
