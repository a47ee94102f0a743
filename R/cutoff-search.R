# Which cutoffs can be certified: a chain of tests in each region.

most_cutoff_cells <- 3e7

# From the highest down to one that answers every row.
cutoff_grid <- function(outcome) {
  lowest <- if (is.null(outcome$columns$confidence)) {
    min(outcome$threshold, 1 - outcome$threshold)
  } else {
    0
  }
  grid <- c(0.9999, 0.9995, 999:991 / 1000, 198:0 / 200)
  grid[seq_len(match(TRUE, grid <= lowest))]
}

#' Count a rate in each cell at each cutoff
#'
#' @param grid A falling double vector.
#' @param test A flag: are p-values wanted?
#' @return A list: the `cutoff` grid, and matrices with a row for each cutoff
#'   and a column for each cell: the `n` answered, those `among` which the rate
#'   is, the `errors`, the `error` rate, and the `p_value` of its being above
#'   `alpha`.
#' @noRd
cutoff_curve <- function(sweep, grid, metric, choices, test = TRUE) {
  cells <- length(sweep$rows)
  at <- rep(c(-utils::head(grid, -1), Inf), each = cells)
  answered <- quote(1 - withheld)
  rate <- metric_where(metric, answered, choices$target)
  found <- if (test) {
    test_thresholds(sweep, rate, at, choices$alpha)
  } else {
    over_thresholds(sweep, rate, at, count_summary)
  }
  rows <- if (identical(rate$among, answered)) {
    found$n
  } else {
    rows_up_to(sweep, at)
  }
  each <- list(
    n = rows,
    among = found$n,
    errors = found$total,
    error = found$estimate
  )
  each$p_value <- found[["p_value"]]
  if (has_strata(sweep$source)) {
    sweep$source <- as_population(sweep$source)
    held <- rows_up_to(sweep, at)
    each$share <- held / utils::tail(held, cells)
  }
  c(list(cutoff = grid), lapply(each, matrix, ncol = cells, byrow = TRUE))
}

#' @param guide A list from [read_guide()] with its `cut`, or `NULL`.
#' @param units A double vector: those of each cell.
#' @return A list: the `curve` of all the rows; each cell's `place` on it, or
#'   `NA`; the `n_guide` rows of a guide that was used, with any `note` on it;
#'   or else the `n_aside` that served as one.
#' @noRd
search_cutoffs <- function(sweep, guide, grid, metric, units, choices) {
  if (length(grid) * length(units) > most_cutoff_cells) {
    refuse_size(
      length(grid) * length(units),
      most_cutoff_cells,
      "cutoffs over all the regions",
      "Use fewer regions."
    )
  }
  curve <- cutoff_curve(sweep, grid, metric, choices)
  p_values <- curve$p_value
  apart <- are_apart(sweep$source) &&
    (length(sweep$layers) == 1 || choices$target == "answered")
  # A rate among the events, or the others, only rises as more are answered.
  rising <- choices$target == "coverage" || "event" %in% all.vars(metric$among)
  hopeful <- hopeful_regions(units, choices, apart)
  shares <- outer(usual_starts(grid, choices$alpha, rising), hopeful)
  plan <- if (rising) {
    list(note = if (!is.null(guide)) idle_guide_note)
  } else {
    choose_guide(sweep, guide, metric, units, apart)
  }
  if (!is.null(plan[["guide"]])) {
    own <- guided_starts(plan, grid, metric, choices, sum(hopeful))
    steered <- hopeful & colSums(own) > 0
    # The usual starts keep a little, so that no guide can spoil a plain pass.
    shares[, steered] <- own[, steered] + shares[, steered] / 25
  }
  if (any(plan$spared)) {
    rest <- cutoff_curve(plan$tested, grid, metric, choices)
    p_values[, plan$spared] <- after_split(curve, rest, apart)[, plan$spared]
  }
  unknown <- is.na(curve$error)
  if (rising && is_censored(sweep$source$columns)) {
    # The first few rows may all be censored. A later pass speaks for them too.
    p_values[unknown] <- 0
  }
  passed <- pass_along(p_values, shares, choices$delta)
  passed <- which(passed & curve$n > 0 & !unknown, arr.ind = TRUE)
  place <- rep(NA_integer_, length(units))
  place[passed[, 2]] <- passed[, 1]
  c(
    list(curve = curve, place = place),
    plan[intersect(c("n_guide", "n_aside", "note"), names(plan))]
  )
}

#' The p-values of the rows that were not set aside
#'
#' The split passes for a random one only if the errors could have seeded it in
#' many ways: they must be independent, and mixed with right answers at many
#' steps of the grid. Elsewhere all the rows must pass too.
#' @param curve,rest Lists from [cutoff_curve()]: of all the rows, and of those.
#' @inheritParams choose_guide
#' @noRd
after_split <- function(curve, rest, apart) {
  errors <- diff(rbind(0, curve$errors))
  mixed <- errors > 0 & errors < diff(rbind(0, curve$among))
  few <- !apart | colSums(mixed) < 10
  rest$p_value[, few] <- pmax(rest$p_value, curve$p_value)[, few]
  rest$p_value
}

#' @param rising A flag: does the rate only rise as more rows are answered?
#' @return The shares of a chain that has no guide, which add up to 1.
#' @noRd
usual_starts <- function(grid, alpha, rising) {
  starts <- c(0.6, 0.7, 0.8, 0.9, 0.95, 0.99, if (alpha < 0.02) 0.999)
  is_start <- !rising & grid %in% starts
  is_start[[1]] <- !any(is_start)
  is_start / sum(is_start)
}

#' @param plan A list from [choose_guide()].
#' @param cells The number of cells that share `delta`.
#' @return A matrix of shares, as in `core/search/starts.h`.
#' @noRd
guided_starts <- function(plan, grid, metric, choices, cells) {
  seen <- cutoff_curve(plan[["guide"]], grid, metric, choices, test = FALSE)
  source <- plan[["guide"]]$source
  units <- seen$among * count_units(source) / source$n
  shares <- cpp_start_shares(
    grid,
    units,
    units * replace(seen$error, is.na(seen$error), 0),
    choices$alpha,
    stats::qnorm(choices$delta / cells, lower.tail = FALSE),
    count_units(plan$tested$source) / count_units(source)
  )
  matrix(shares, length(grid))
}

#' The rows that place the starts: the user's guide, or else some of the sample
#'
#' @param apart A flag: are the cells independent of each other?
#' @return A list of two sweeps, if there are such rows: the `guide`, and the
#'   rows that are `tested`. It flags the cells that `spared` some of their
#'   own, and has the counts and the note of [search_cutoffs()].
#' @noRd
choose_guide <- function(sweep, guide, metric, units, apart) {
  weighed <- if (!is.null(guide)) {
    weigh_guide(tally_whole(guide, metric), tally_whole(sweep, metric))
  }
  if (isTRUE(weighed$usable)) {
    return(list(
      guide = sweep_again(sweep, guide),
      tested = sweep,
      n_guide = guide$source$n,
      note = weighed$note
    ))
  }
  spared <- can_spare(sweep$source, units, apart)
  if (!is_independent(sweep$source) || !any(spared)) {
    return(list(note = weighed$note))
  }
  parts <- spare_rows(sweep, metric, if (apart) spared)
  list(
    guide = sweep_again(sweep, list(source = parts$aside)),
    tested = sweep_again(sweep, list(source = parts$rest)),
    spared = spared,
    n_aside = parts$aside$n,
    note = weighed$note
  )
}

#' Which cells can spare some of their units for a guide?
#'
#' A small one needs them all, and needs more the more cells share `delta`. In a
#' large one, the usual starts lose less than those units are worth.
#' @inheritParams choose_guide
#' @return A flag for each cell, or one for them all.
#' @noRd
can_spare <- function(source, units, apart) {
  # As in hopeful_regions(), only cells that share no unit go by their own size.
  sizes <- if (apart) units else count_units(source) / length(units)
  sizes >= 200 * (1 + log(length(units))) & sizes <= 4000
}

#' @param spared A logical vector: the cells that each give a part of their
#'   rows; or `NULL`, for a part of all the units.
#' @return A list from [set_aside()].
#' @noRd
spare_rows <- function(sweep, metric, spared) {
  source <- sweep$source
  offsets <- cumsum(sweep$sizes) - sweep$sizes
  cell <- do.call(pmin, c(Map(`+`, sweep$codes, offsets), na.rm = TRUE))
  # Neither the names of the regions nor those of the labels seed the draw, and
  # a database's scores are known only to the nearest cutoff.
  parts <- c(metric$among, product_of(metric$among, metric$num))
  roles <- curve_roles(source, sweep$outcome)
  columns <- c(
    list(findInterval(sweep$score, sweep$edges, left.open = TRUE)),
    lapply(parts, function(part) {
      rep_len(eval(part, sweep$values) + 0, length(cell))
    }),
    if (length(roles) > 0) mget(c(roles, sweep$cut$flags), sweep$values)
  )
  if (is.null(spared)) {
    return(set_aside(source, c(columns, list(sweep$rows[cell]))))
  }
  at <- which(spared[cell])
  set_aside(source, columns, split(at, cell[at]))
}

# Regions too small ever to pass get no share. Their sizes may decide that only
# where they share no unit: else one's size tells of another's errors.
hopeful_regions <- function(units, choices, independent) {
  level <- level_of_a_row(choices$delta, sum(units > 0))
  hopeful <- units * log1p(-choices$alpha) <= log(level) | !independent
  if (any(hopeful)) hopeful else units == max(units)
}
