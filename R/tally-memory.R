#' @export
tally_regions.vouch_memory_source <- function(
  source,
  outcome,
  layers,
  metrics,
  within = NULL
) {
  # Its kinds of row were found for just these regions and metrics.
  source <- source$kinds %||% source
  values <- role_values(outcome, rows_of(source))
  parts <- eval(within$expr, rows_of(source), role_functions)
  found <- visit_layers(
    layers,
    source,
    function(codes, size) {
      cells <- cells_within(codes, within, parts)
      tally_cells(
        source,
        outcome,
        values,
        cells,
        size * (within$size %||% 1L),
        metrics
      )
    },
    stack_counts
  )
  totals <- found$results$totals
  counted <- length(layers) == 1 && sum(totals$rows) == source$n
  events <- if (counted) {
    sum(totals$events)
  } else {
    count_events(source, outcome, values)
  }
  c(found["layers"], found$results, list(events = events))
}

count_events <- function(
  source,
  outcome,
  values = role_values(outcome, rows_of(source))
) {
  event <- values$event %||% 0
  sum(if (is.null(source$counts)) event else event * source$counts) + 0
}

#' @param values An environment from [role_values()].
#' @param codes An integer vector: each row's cell, of `size`.
#' @return A list of `totals` and `tallies`, as from [tally_regions()].
#' @noRd
tally_cells <- function(source, outcome, values, codes, size, metrics) {
  yes_or_no <- function(exprs) {
    all(vapply(
      mget(base_roles(exprs, outcome$derived), values),
      is.logical,
      NA
    ))
  }
  totals <- lapply(total_roles(outcome), function(x) {
    if (yes_or_no(list(x))) x else 0
  })
  # On plain rows, a metric of yes-or-no roles needs only their patterns.
  patterned <- vapply(
    metrics,
    function(metric) {
      is_counted(source) &&
        is.null(metric$statistic) &&
        yes_or_no(metric_parts(list(metric)))
    },
    NA
  )
  flags <- base_roles(
    c(totals, metric_parts(metrics[patterned])),
    outcome$derived
  )
  patterns <- count_patterns(
    outcome,
    mget(flags, values),
    codes,
    size,
    source$counts
  )
  list(
    totals = vctrs::data_frame(
      !!!lapply(totals, sum_patterns, patterns),
      commonest = commonest_label(source, outcome, values, codes, size)
    ),
    tallies = Map(
      function(metric, patterned) {
        if (patterned) {
          tally_patterns(patterns, metric)
        } else {
          tally_metric(source, values, codes, size, metric)
        }
      },
      metrics,
      patterned
    )
  )
}

#' Count the rows with each pattern of some yes-or-no roles
#'
#' @param flags A named list of logical vectors.
#' @return A list: the `values` of the roles in each pattern, and a matrix of
#'   `counts` with a row for each pattern and a column for each cell.
#' @noRd
count_patterns <- function(outcome, flags, codes, size, counts) {
  list(
    values = pattern_values(outcome, names(flags)),
    counts = matrix(
      cpp_tally_patterns(codes, size, flags, counts),
      2^length(flags)
    )
  )
}

#' @param roles The names of some yes-or-no roles.
#' @return An environment from [role_values()], of every pattern of them. The
#'   first changes fastest.
#' @noRd
pattern_values <- function(outcome, roles) {
  patterns <- seq_len(2^length(roles)) - 1L
  bits <- lapply(seq_along(roles) - 1, function(bit) patterns %/% 2^bit %% 2)
  role_values(outcome, list(), rlang::set_names(bits, roles))
}

sum_patterns <- function(expr, patterns) {
  each <- eval(expr, patterns$values) + numeric(nrow(patterns$counts))
  as.vector(each %*% patterns$counts)
}

tally_patterns <- function(patterns, metric) {
  if (metric$binary) {
    total <- sum_patterns(product_of(metric$among, metric$num), patterns)
    return(new_tally(sum_patterns(metric$among, patterns), total, metric))
  }
  counts <- patterns$counts
  tally_values(
    new_source(NULL, as.vector(counts)),
    lapply(metric_values(metric, patterns$values), rep_len, length(counts)),
    as.vector(col(counts)),
    ncol(counts),
    metric
  )
}

# Two labels need no count of their own; see has_no_skill().
commonest_label <- function(source, outcome, values, codes, size) {
  labels <- length(outcome$labels$levels)
  if (labels <= 2 || labels * size > 1e7 || is.null(outcome$roles[["truth"]])) {
    return(NA_real_)
  }
  cell <- (as.integer(values$truth) - 1L) * size + codes
  counts <- matrix(cpp_tally_codes(cell, size * labels, source$counts), size)
  counts[cbind(seq_len(size), max.col(counts, "first"))]
}

tally_metric <- function(source, values, codes, size, metric) {
  source <- source_for(source, metric)
  if (!is.null(metric$statistic)) {
    tally_statistic(source, values, codes, size, metric)
  } else if (is_hidden(metric, source)) {
    mass <- row_masses(source, codes)
    tally_censored(source, values, codes, size, metric, mass)
  } else {
    tally_values(source, metric_values(metric, values), codes, size, metric)
  }
}
