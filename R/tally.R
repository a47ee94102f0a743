#' What the bounds know of one metric
#'
#' For each cell, such as a region, it holds a histogram of the independent
#' units' numerators and denominators. Where each unit is one row with 0 or 1,
#' `n` and `total` say it all, and there is no histogram.
#' @param n,total Double vectors with a value for each cell: the rows that count
#'   toward the metric, and the plain sum of their numerators.
#' @param metric A list from [new_metric()].
#' @param histogram A data frame of `cell`, `num`, `den` and `count`, in order
#'   of cell; perhaps with the blurs of `core/bounds/sample.h`. To save room,
#'   `den` and `count` may be left out where they are 1 throughout.
#' @param sampling A list from [seen_sampling()].
#' @param estimate A double vector, where it is not the histogram's ratio.
#' @param design A list from [design_cells()].
#' @param unseen Where the units' values have no range, a list with two numbers
#'   for each cell: how low and how high one could plausibly be, or `NaN`.
#' @param dealings For an exact AUC, a list with a data frame for each cell: the
#'   `num` and `count` of each `dealing`. See `core/scores/dealing.h`.
#' @param stands_for Under censoring, a double vector: the most rows that one
#'   row of each cell stands for.
#' @param std_error A double vector, where it is not the histogram's.
#' @param rarer For a statistic of two classes, a double vector: the share of
#'   each cell that is of the rarer.
#' @param largest For such a statistic, a double vector: the most of either
#'   class that one cluster holds, as a share.
#' @param strata For a histogram with a `stratum`, a list of each one's `rows`,
#'   and of their `corners` from [weighted_corners()].
#' @noRd
new_tally <- function(
  n,
  total,
  metric,
  histogram = NULL,
  sampling = plain_sampling,
  estimate = NULL,
  design = NULL,
  unseen = if (!is_ranged(metric)) {
    lapply(total / n, metric$unseen %||% no_guess)
  },
  dealings = NULL,
  stands_for = NULL,
  std_error = NULL,
  rarer = NULL,
  largest = NULL,
  strata = NULL
) {
  if (!is.null(design)) {
    sampling[c("cap", "clustered")] <- list(Inf, TRUE)
  }
  list(
    n = n,
    total = total,
    low = metric$low,
    high = metric$high,
    root = metric$root,
    binary = metric$binary,
    symmetric = metric$symmetric,
    # The most rows that one unit counts for.
    scale = sampling$cap * sampling$max_weight,
    sampling = sampling[intersect(
      c("cap", "heaviest", "clustered"),
      names(sampling)
    )],
    histogram = histogram,
    estimate = estimate,
    design = design,
    unseen = unseen,
    dealings = dealings,
    stands_for = stands_for,
    std_error = std_error,
    rarer = rarer,
    largest = largest,
    strata = strata
  )
}

no_guess <- function(...) c(NaN, NaN)

cell_parts <- c(
  "n",
  "total",
  "estimate",
  "design",
  "unseen",
  "dealings",
  "stands_for",
  "std_error",
  "rarer",
  "largest"
)

#' Count some metrics in each region
#'
#' @param source A list from [new_source()].
#' @param outcome A list from [new_outcome()].
#' @param layers A list of layers.
#' @param metrics A list of metrics.
#' @param within `NULL`, or a list that cuts each region into `size` cells: an
#'   `expr` in the columns, and a function to `place` its values, from 1.
#' @return A list: the `layers`, with their groups listed; `totals`, a data
#'   frame of each cell's `rows`, `wrong`, `events`, `flagged` and the rows of
#'   its `commonest` label; `tallies`, one for each metric; and the `events` in
#'   all the rows.
#' @noRd
tally_regions <- function(source, outcome, layers, metrics, within = NULL) {
  UseMethod("tally_regions")
}

#' @return A named list of expressions, whose sums are the `totals`.
#' @noRd
total_roles <- function(outcome) {
  roles <- c(wrong = "wrong", events = "event", flagged = "flag")
  c(
    rows = 1,
    lapply(roles, function(x) {
      if (x %in% role_names(outcome)) as.symbol(x) else 0
    })
  )
}

#' @param codes An integer vector of regions.
#' @param values The values of `within$expr` on the same rows.
#' @return The cell of each, region by region.
#' @noRd
cells_within <- function(codes, within, values) {
  if (is.null(within)) {
    codes
  } else {
    (codes - 1L) * within$size + within$place(values)
  }
}

#' @param found,earlier Lists with `totals` and `tallies` of the same cells;
#'   `earlier` may be `NULL`.
#' @noRd
merge_counts <- function(found, earlier) {
  if (is.null(earlier)) {
    return(found[c("totals", "tallies")])
  }
  list(
    totals = replace(found$totals + earlier$totals, "commonest", NA_real_),
    tallies = Map(merge_tallies, found$tallies, earlier$tallies)
  )
}

is_count_tally <- function(tally) {
  is.null(tally$histogram)
}

as_histogram <- function(tally) {
  if (is_count_tally(tally)) {
    count <- vctrs::vec_interleave(tally$n - tally$total, tally$total)
    at <- which(count > 0)
    tally$histogram <- vctrs::data_frame(
      cell = (at + 1L) %/% 2L,
      num = 1 - at %% 2,
      den = 1,
      count = count[at]
    )
  }
  tally
}

#' @return A list with a value for each cell: the `estimate`, its `units`, and
#'   the `effective` number of equal units.
#' @noRd
describe_tally <- function(tally) {
  found <- if (is_count_tally(tally)) {
    rate <- rate_of(tally$total, tally$n)
    list(estimate = as.double(rate), units = tally$n, effective = tally$n)
  } else {
    cpp_describe_units(tally)
  }
  found$estimate <- tally$estimate %||% found$estimate
  if (!is.null(tally$design)) {
    found$units <- vapply(tally$design, `[[`, 0, "units")
  }
  if (isTRUE(tally$root)) {
    found$estimate <- sqrt(found$estimate)
  }
  found
}

#' @param part "num" or "den".
#' @return Its sum over the units of each cell.
#' @noRd
sum_part <- function(tally, part) {
  entries <- tally$histogram
  # A column that is left out is 1 throughout.
  factors <- list(entries[[part]], entries[["count"]])
  each <- Reduce(`*`, Filter(Negate(is.null), factors))
  cpp_tally_codes(
    entries$cell,
    length(tally$n),
    each
  )
}

#' @return For each cell, the share of its denominator that its largest unit
#'   holds.
#' @noRd
largest_shares <- function(tally) {
  entries <- tally$histogram
  den <- rep_len(entries[["den"]] %||% 1, nrow(entries))
  largest_by(den, entries$cell, length(tally$n)) / sum_part(tally, "den")
}

#' @param x A double vector.
#' @param codes The cell of each value, of `size`.
#' @return Each cell's largest value: `NA` if all are, and 0 if it has none.
#' @noRd
largest_by <- function(x, codes, size) {
  sorted <- order(x, na.last = FALSE, method = "radix")
  replace(numeric(size), codes[sorted], x[sorted])
}

#' @param tallies A list of tallies of one metric.
#' @return One tally, with their cells in turn.
#' @noRd
stack_tallies <- function(tallies) {
  tally <- tallies[[1]]
  if (length(tallies) == 1) {
    return(tally)
  }
  for (part in cell_parts) {
    tally[part] <- list(do.call(c, unname(lapply(tallies, `[[`, part))))
  }
  if (!all(vapply(tallies, is_count_tally, NA))) {
    sizes <- lengths(lapply(tallies, `[[`, "n"))
    tally$histogram <- bind_histograms(Map(
      function(one, offset) {
        histogram <- as_histogram(one)$histogram
        histogram$cell <- histogram$cell + offset
        histogram
      },
      tallies,
      cumsum(sizes) - sizes
    ))
  }
  tally
}

bind_histograms <- function(histograms) {
  absent <- c(den = 1, count = 1, num_blur = 0, den_blur = 0)
  histogram <- vctrs::vec_rbind(!!!unname(histograms))
  for (name in intersect(names(absent), names(histogram))) {
    histogram[[name]][is.na(histogram[[name]])] <- absent[[name]]
  }
  histogram
}

#' @param a,b Tallies of the same cells, from different units.
#' @noRd
merge_tallies <- function(a, b) {
  if (!is_count_tally(a) || !is_count_tally(b)) {
    both <- bind_histograms(
      list(as_histogram(a)$histogram, as_histogram(b)$histogram)
    )
    a$histogram <- merge_entries(both)
  }
  a[c("n", "total")] <- list(a$n + b$n, a$total + b$total)
  a
}

merge_entries <- function(histogram) {
  keys <- histogram[names(histogram) != "count"]
  entry <- vctrs::vec_group_id(keys)
  merged <- vctrs::vec_unique(keys)
  merged$count <- cpp_tally_codes(entry, nrow(merged), histogram[["count"]])
  vctrs::vec_slice(merged, stable_order(as.list(merged)))
}

#' @param cells A rising integer vector.
#' @noRd
slice_tally <- function(tally, cells) {
  for (part in cell_parts) {
    tally[part] <- list(tally[[part]][cells])
  }
  if (!is_count_tally(tally)) {
    cell <- match(tally$histogram$cell, cells)
    tally$histogram$cell <- cell
    tally$histogram <- vctrs::vec_slice(tally$histogram, !is.na(cell))
  }
  tally
}

#' @param parts A list of `totals` and `tallies` for each layer.
#' @noRd
stack_counts <- function(parts) {
  tallies <- parts[[1]]$tallies
  for (i in seq_along(tallies)) {
    tallies[[i]] <- stack_tallies(lapply(parts, function(x) x$tallies[[i]]))
  }
  list(totals = stack_frames(lapply(parts, `[[`, "totals")), tallies = tallies)
}

#' @param event A logical vector.
#' @return A list with the `n` and the `events` of each code.
#' @noRd
tally_events <- function(codes, size, event, counts = NULL) {
  patterns <- matrix(cpp_tally_patterns(codes, size, list(event), counts), 2)
  list(n = colSums(patterns), events = patterns[2, ])
}

most_held_rows <- 2e6

# R does not see the memory that C++ takes, so with many rows it collects too
# late.
free_memory <- function(source) {
  if (NROW(source$rows) > most_held_rows) {
    gc(FALSE)
  }
}

#' As [tally_regions()], but a large censored sample's tallies are not all held
#'
#' Each has an entry for every row. It is then a function that makes the tally.
#' @noRd
tally_in_turn <- function(source, outcome, layers, metrics) {
  if (!is_censored(source$columns) || NROW(source$rows) <= most_held_rows) {
    return(tally_regions(source, outcome, layers, metrics))
  }
  found <- tally_regions(source, outcome, layers, list())
  found$tallies <- lapply(metrics, function(metric) {
    function() {
      free_memory(source)
      on.exit(free_memory(source))
      tally_regions(source, outcome, found$layers, list(metric))$tallies[[1]]
    }
  })
  found
}

#' Sum some values over the rows of each cell, whatever their clusters or
#' weights
#'
#' @param exprs A list of expressions in roles.
#' @inheritParams tally_regions
#' @return A list with a double vector for each.
#' @noRd
sum_cells <- function(source, outcome, layers, exprs, within = NULL) {
  source[c("unit", "weight", "sampling")] <- list(NULL, NULL, plain_sampling)
  source$columns[c("cluster", "weights")] <- NULL
  # A share's tally is just its two sums, and so has no histogram to make.
  metrics <- lapply(exprs, function(expr) {
    replace(metric_named("error"), "num", list(expr))
  })
  found <- tally_regions(source, outcome, layers, metrics, within)
  lapply(found$tallies, `[[`, "total")
}
