# A sweep tallies a metric at any threshold on a score. Thresholds, cutoffs,
# sets and intervals differ only in that score, and in the role that it decides.

#' What a sweep moves
#'
#' @param along An expression in roles: the score.
#' @param above A string: the role that is true where that is above a threshold.
#' @param flags The names of the other yes-or-no roles that its metrics use.
#' @noRd
new_cut <- function(along, above, flags = character()) {
  list(along = along, above = above, flags = flags)
}

flag_cut <- new_cut(quote(score), "flag", "event")

#' The rows of a sweep, in memory
#'
#' @param read A list of a `source`, its `outcome` and its `layers`.
#' @param cut A list from [new_cut()].
#' @param grid `NULL`, or a rising double vector: the only thresholds that will
#'   be asked for. A database then gives a few rows for each, not every score.
#' @param roles The names of any further roles that are wanted.
#' @return The same list, with the `cut` as its outcome has it.
#' @noRd
swept_rows <- function(read, cut, grid = NULL, roles = NULL) {
  source <- read$source
  outcome <- read$outcome
  if (is.null(source$db)) {
    return(c(read[c("source", "outcome", "layers")], list(cut = cut)))
  }
  along <- expand_roles(cut$along, outcome$derived)
  along <- replace_names(along, outcome$roles)
  if (!is.null(grid)) {
    # Raised to the next threshold, a score stays on its side of each.
    along <- call(
      "cut",
      along,
      c(-Inf, grid, Inf),
      labels = FALSE,
      include.lowest = TRUE
    )
  }
  roles <- c(cut$flags, roles, "along", curve_roles(source, outcome))
  outcome <- with_roles(outcome, along = along)
  rows <- fetch_rows(source, outcome, read$layers, unique(roles))
  along <- if (is.null(grid)) quote(along) else bquote(.(c(grid, Inf))[along])
  rows$outcome <- with_roles(rows$outcome, along = along)
  c(
    rows,
    list(layers = read$layers, cut = replace(cut, "along", list(quote(along))))
  )
}

#' Sort the scores, once, in each region
#'
#' @param rows A list from [swept_rows()].
#' @inheritParams swept_rows
#' @param within `NULL`, or a list that cuts each region into `size` cells, by
#'   each row's `code`: an integer vector, or an expression in roles.
#' @return `rows`, with their groups listed. It also has the roles' `values`,
#'   and the `score`; each layer's `codes` and `sizes`, of cells; each cell's
#'   `rows`; and the `ranked` scores, as in `core/scores/sweep.h`.
#' @noRd
new_sweep <- function(rows, grid = NULL, within = NULL) {
  sweep <- rows[c("source", "outcome", "cut")]
  source <- sweep$source
  found <- visit_layers(
    rows$layers,
    source,
    function(codes, size) codes,
    identity
  )
  each <- within$size %||% 1L
  sweep$layers <- found$layers
  sweep$sizes <- layer_sizes(found$layers) * each
  sweep$within <- within
  sweep$values <- role_values(sweep$outcome, rows_of(source))
  sweep$codes <- lapply(found$results, function(codes) {
    if (each > 1) {
      (codes - 1L) * each + eval(within$code, sweep$values)
    } else {
      codes
    }
  })
  sweep$score <- as.double(eval(sweep$cut$along, sweep$values))
  # Bins are quicker than a sort, unless they outnumber the rows.
  bins <- sum(sweep$sizes) * 2^length(sweep$cut$flags) * length(grid)
  sweep$edges <- grid
  sweep$grid <- if (bins <= length(sweep$score)) grid
  sweep$ranked <- rank_layers(sweep)
  sweep$rows <- unlist(Map(
    cpp_tally_codes,
    sweep$codes,
    sweep$sizes,
    list(source$counts)
  ))
  sweep
}

#' @param read A list of another `source`, and perhaps its own `outcome` and
#'   `cut`.
#' @return The sweep of its rows, in the same cells.
#' @noRd
sweep_again <- function(sweep, read) {
  new_sweep(replace(sweep, names(read), read), sweep$edges, sweep$within)
}

rank_layers <- function(sweep) {
  each <- Map(rank_scores, list(sweep), sweep$codes, sweep$sizes)
  Reduce(function(a, b) Map(c, a, b), each)
}

#' @param codes An integer vector: each row's cell, of `size`.
#' @noRd
rank_scores <- function(sweep, codes, size) {
  source <- sweep$source
  mass <- row_masses(source, codes)
  if (is_censored(source$columns)) {
    weight <- censoring_in(source, sweep$values, codes, size, mass)$weight
    mass <- weight * (mass %||% 1)
  }
  flags <- mget(sweep$cut$flags, sweep$values)
  cpp_sweep(codes, size, flags, sweep$score, mass, sweep$grid, thread_count())
}

#' @param ranked A list from [rank_scores()].
#' @param at A double vector of thresholds, for its cells in turn.
#' @return A list as from [count_patterns()], with a cell for each of `at`.
#' @noRd
swept_patterns <- function(sweep, at, ranked = sweep$ranked) {
  patterns <- 2^length(sweep$cut$flags)
  counts <- cpp_count_sides(ranked, patterns, as.double(at))
  dim(counts) <- c(2 * patterns, length(at))
  roles <- c(sweep$cut$flags, sweep$cut$above)
  list(values = pattern_values(sweep$outcome, roles), counts = counts)
}

#' @inheritParams swept_patterns
#' @param name A string: a metric of flags.
#' @return Its estimate at each threshold, without limits.
#' @noRd
estimate_at <- function(sweep, name, at, ranked = sweep$ranked) {
  metric <- priced_metric(name, at)
  patterns <- swept_patterns(sweep, at, ranked)
  values <- mget(metric_roles(list(metric)), patterns$values)
  sum_of <- function(part) {
    Reduce(
      `+`,
      lapply(seq_len(nrow(patterns$counts)), function(i) {
        own <- lapply(values, `[[`, i)
        patterns$counts[i, ] * eval(product_of(metric$among, part), own)
      })
    )
  }
  sum_of(metric$num) / sum_of(metric$den)
}

# The cells whose counts are held at one time.
most_swept_cells <- 1e6

#' Work on the tallies of a metric at some thresholds
#'
#' @param metric A list from [priced_metric()].
#' @param at A double vector of thresholds, for the cells in turn.
#' @param work A function of a tally, which gives a data frame with a row for
#'   each of its cells.
#' @return A data frame with a row for each of `at`.
#' @noRd
over_thresholds <- function(sweep, metric, at, work) {
  cells <- length(sweep$rows)
  priced <- !is.null(metric$at_threshold)
  # Without counts, each threshold may have a histogram of every unit.
  together <- if (is_counted(sweep$source) && !priced) {
    ceiling(most_swept_cells / cells) * cells
  } else {
    cells
  }
  stack_frames(lapply(seq(1, length(at), by = together), function(first) {
    at <- at[first:min(first + together - 1, length(at))]
    if (!priced) {
      return(work(tally_at(sweep, metric, at)))
    }
    prices <- unique(at)
    each <- stack_frames(lapply(prices, function(price) {
      work(tally_at(sweep, priced_metric(metric$name, price), at))
    }))
    vctrs::vec_slice(each, (match(at, prices) - 1) * cells + seq_along(at))
  }))
}

#' @return A list from [new_tally()], with a cell for each of `at`.
#' @noRd
tally_at <- function(sweep, metric, at) {
  if (is_counted(sweep$source)) {
    return(tally_patterns(swept_patterns(sweep, at), metric))
  }
  roles <- sweep$outcome$roles
  # What no threshold changes is worked out once.
  fixed <- c(
    sweep$cut$flags,
    if (is_censored(sweep$source$columns)) c("known", "by_time")
  )
  roles[fixed] <- mget(fixed, sweep$values)
  stack_tallies(Map(
    function(codes, size, offset) {
      own <- at[offset + seq_len(size)]
      roles[[sweep$cut$above]] <- sweep$score >
        if (size == 1) own else own[codes]
      values <- role_values(sweep$outcome, rows_of(sweep$source), roles)
      tally_metric(sweep$source, values, codes, size, metric)
    },
    sweep$codes,
    sweep$sizes,
    cumsum(sweep$sizes) - sweep$sizes
  ))
}

#' @return For each of `at`, the rows whose score is not above it, however they
#'   are weighted.
#' @noRd
rows_up_to <- function(sweep, at) {
  sweep$source <- new_source(rows_of(sweep$source), sweep$source$counts)
  sweep$cut$flags <- character()
  swept_patterns(sweep, at, rank_layers(sweep))$counts[1, ]
}
