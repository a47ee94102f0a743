#' Count a rate in each region at each cutoff
#' @param roles An environment from [role_values()].
#' @param grid A falling double vector.
#' @param choices A list of `alpha` and `target`.
#' @return A list: the `cutoff` grid, and matrices with a row for each cutoff
#'   and a column for each region: the `n` answered, the `errors`, the `error`
#'   rate, and the `p_value` of its being above `alpha`.
#' @noRd
tally_cutoffs <- function(source, roles, layers, grid, metric, choices) {
  steps <- length(grid)
  values <- with_masses(metric_values(metric, roles), source)
  parts <- visit_layers(
    layers,
    source,
    function(codes, size) {
      sums <- cpp_tally_cutoffs(
        codes,
        size,
        as.double(roles$confidence),
        grid,
        values
      )
      if (choices$target == "coverage") {
        sums$among <- rep(sums$among[steps * seq_len(size)], each = steps)
      }
      c(
        sums["n"],
        if (is_plain(source$columns)) {
          test_cutoffs(
            source,
            new_tally(sums$among, sums$total, metric),
            choices$alpha
          )
        } else {
          test_each_cutoff(source, roles, codes, size, grid, metric, choices)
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

test_cutoffs <- function(source, tally, alpha) {
  list(
    among = tally$n,
    errors = tally$total,
    error = describe_tally(tally)$estimate,
    p_value = bound_p_values(bound_of(source), tally, alpha)
  )
}

# A unit's value changes with the cutoff, so each needs a tally of its own.
test_each_cutoff <- function(
  source,
  roles,
  codes,
  size,
  grid,
  metric,
  choices
) {
  each <- lapply(grid, function(cutoff) {
    at <- metric_at_cutoff(metric, cutoff, choices$target)
    test_cutoffs(
      source,
      tally_metric(source, roles, codes, size, at),
      choices$alpha
    )
  })
  lapply(rlang::set_names(names(each[[1]])), function(name) {
    vctrs::vec_interleave(!!!lapply(each, `[[`, name))
  })
}
