#' Count a rate in each region at each cutoff
#'
#' @param roles An environment from [row_roles()].
#' @param grid A falling double vector.
#' @param terms A list of `alpha` and `target`.
#' @return A list: the `cutoff` grid, and matrices with a row for each cutoff
#'   and a column for each region: the `n` answered, the `errors`, the `error`
#'   rate, and the `p_value` of its being above `alpha`.
#' @noRd
tally_cutoffs <- function(rows, roles, layers, grid, metric, terms) {
  steps <- length(grid)
  # A slot is an edge, or the gap above it.
  edges <- c(-Inf, rev(grid)[-1], Inf)
  slot <- cpp_place_scores(roles$confidence, NULL, edges, length(edges))
  step <- rep(steps:1, each = 2)[slot]
  parts <- visit_layers(
    layers,
    rows,
    function(codes, size) {
      cell <- (codes - 1L) * steps + step
      # The rows down to each cutoff for which an expression is 1.
      down_to <- function(expr) {
        holds <- if (!identical(expr, 1)) as.double(eval(expr, roles))
        counts <- if (is.null(rows$counts)) {
          holds
        } else {
          rows$counts * (holds %||% 1)
        }
        sums <- cumsum(cpp_tally_codes(cell, size * steps, counts))
        sums - rep(c(0, sums[steps * seq_len(size - 1)]), each = steps)
      }
      n <- down_to(1)
      tally <- if (is_plain(rows$columns)) {
        among <- if (identical(metric$among, 1)) n else down_to(metric$among)
        if (terms$target == "coverage") {
          among <- rep(among[steps * seq_len(size)], each = steps)
        }
        new_tally(among, down_to(call("*", metric$num, metric$among)), metric)
      }
      c(
        list(n = n),
        if (is.null(tally)) {
          test_each_cutoff(rows, roles, codes, size, grid, metric, terms)
        } else {
          test_cutoffs(tally, terms$alpha)
        }
      )
    },
    identity
  )$results
  c(
    list(cutoff = grid),
    lapply(rlang::set_names(names(parts[[1]])), function(name) {
      matrix(unlist(lapply(parts, `[[`, name)), steps)
    })
  )
}

test_cutoffs <- function(tally, alpha) {
  list(
    errors = tally$total,
    error = describe_tally(tally)$estimate,
    p_value = bound_p_values(bound_named("exact"), tally, alpha)
  )
}

# A unit's value changes with the cutoff, so each needs a tally of its own.
test_each_cutoff <- function(rows, roles, codes, size, grid, metric, terms) {
  each <- lapply(grid, function(cutoff) {
    at <- metric_at_cutoff(metric, cutoff, terms$target)
    test_cutoffs(tally_metric(rows, roles, codes, size, at), terms$alpha)
  })
  lapply(rlang::set_names(names(each[[1]])), function(name) {
    vctrs::vec_interleave(!!!lapply(each, `[[`, name))
  })
}
