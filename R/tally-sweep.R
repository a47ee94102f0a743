# Tallies of the metrics of flags, at any threshold in any region.

#' Sort a model's scores, once, in each region
#'
#' @inheritParams tally_regions
#' @param grid `NULL`, or a rising double vector: the only thresholds that will
#'   be asked for. A database then gives a few rows for each, not every score.
#' @return A list: a `source` in memory, its `outcome` and its roles' `values`;
#'   the `layers`, with their groups listed, and each one's `codes`; the
#'   `ranked` scores, as in `core/scores/sweep.h`; and each region's `rows`.
#' @noRd
new_sweep <- function(source, outcome, layers, grid = NULL) {
  if (!is.null(source$db)) {
    rows <- fetch_scores(source, outcome, layers, grid)
    return(new_sweep(rows$source, rows$outcome, layers))
  }
  values <- role_values(outcome, rows_of(source))
  found <- visit_layers(layers, source, function(codes, size) codes, identity)
  sizes <- layer_sizes(found$layers)
  each <- Map(rank_scores, list(source), list(values), found$results, sizes)
  list(
    source = source,
    outcome = outcome,
    values = values,
    layers = found$layers,
    codes = found$results,
    ranked = Reduce(function(a, b) Map(c, a, b), each),
    rows = unlist(Map(
      cpp_tally_codes,
      found$results,
      sizes,
      list(source$counts)
    ))
  )
}

#' @param codes An integer vector: each row's cell, of `size`.
#' @noRd
rank_scores <- function(source, values, codes, size) {
  score <- as.double(values$score)
  sorted <- if (size == 1 && !anyNA(codes)) {
    order(score, method = "radix")
  } else {
    order(codes, score, na.last = NA, method = "radix")
  }
  mass <- row_masses(source, codes)
  if (is_censored(source$columns)) {
    weight <- censoring_in(source, values, codes, size, mass)$weight
    mass <- weight * (mass %||% 1)
  }
  cpp_sweep_scores(sorted, codes, size, values$event, score, mass)
}

#' @return A list of a `source` in memory, and its `outcome`. With a grid, each
#'   score is raised to the next threshold, which changes no flag.
#' @noRd
fetch_scores <- function(source, outcome, layers, grid) {
  roles <- setdiff(names(outcome$roles), "flag")
  if (is.null(grid) || is_banded(source)) {
    return(fetch_rows(source, outcome, layers, roles))
  }
  slot <- call("cut", outcome$roles$score, c(-Inf, grid, Inf), labels = FALSE)
  rows <- fetch_rows(source, with_roles(outcome, score = slot), layers, roles)
  list(
    source = rows$source,
    outcome = with_roles(rows$outcome, score = bquote(.(c(grid, Inf))[score]))
  )
}

#' @param ranked A list from [rank_scores()].
#' @param at A double vector of thresholds, for its cells in turn.
#' @return A list as from [count_patterns()], with a cell for each of `at`.
#' @noRd
flag_patterns <- function(ranked, at) {
  list(
    values = list(
      event = c(0, 1, 0, 1),
      flag = c(0, 0, 1, 1),
      wrong = c(0, 1, 1, 0)
    ),
    counts = matrix(cpp_count_flags(ranked, as.double(at)), 4)
  )
}

#' @inheritParams flag_patterns
#' @param name A string: a metric of flags.
#' @return Its estimate at each threshold, without limits.
#' @noRd
estimate_at <- function(ranked, name, at) {
  metric <- priced_metric(name, at)
  patterns <- flag_patterns(ranked, at)
  sum_of <- function(part) {
    Reduce(
      `+`,
      lapply(1:4, function(i) {
        values <- lapply(patterns$values, `[[`, i)
        patterns$counts[i, ] * eval(product_of(metric$among, part), values)
      })
    )
  }
  sum_of(metric$num) / sum_of(metric$den)
}

# A threshold of 0 or 1 has no odds to price a false flag by.
priced_metric <- function(name, at) {
  metric <- c(known_metrics[[name]], list(name = name))
  if (is.null(metric$at_threshold)) {
    return(metric)
  }
  utils::modifyList(metric, metric$at_threshold(pmin(pmax(at, 0), 1 - 1e-9)))
}

#' Work on the tallies of a metric at some thresholds
#'
#' @param name A string: a metric of flags.
#' @param at A double vector of thresholds, for the regions in turn.
#' @param work A function of a tally, which gives a data frame with a row for
#'   each of its cells.
#' @return A data frame with a row for each of `at`.
#' @noRd
over_thresholds <- function(sweep, name, at, work) {
  priced <- !is.null(known_metrics[[name]]$at_threshold)
  if (is_counted(sweep$source) && !priced) {
    return(work(tally_at(sweep, priced_metric(name), at)))
  }
  # One threshold at a time, since each may have a histogram of every unit.
  rounds <- asplit(matrix(at, length(sweep$rows)), 2)
  stack_frames(lapply(rounds, function(at) {
    prices <- if (priced) unique(at) else NA
    each <- stack_frames(lapply(prices, function(price) {
      work(tally_at(sweep, priced_metric(name, price), at))
    }))
    round <- if (priced) match(at, prices) else 1
    vctrs::vec_slice(each, (round - 1) * length(at) + seq_along(at))
  }))
}

tally_at <- function(sweep, metric, at) {
  if (is_counted(sweep$source)) {
    return(tally_patterns(flag_patterns(sweep$ranked, at), metric))
  }
  sizes <- layer_sizes(sweep$layers)
  stack_tallies(Map(
    function(codes, size, offset) {
      flag <- sweep$values$score > at[codes + offset]
      values <- role_values(
        with_roles(sweep$outcome, flag = flag),
        rows_of(sweep$source)
      )
      tally_metric(sweep$source, values, codes, size, metric)
    },
    sweep$codes,
    sizes,
    cumsum(sizes) - sizes
  ))
}
