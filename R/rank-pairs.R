# Each model's gap to the best of the others, from a comparison of every pair.

#' @param models A list with each model's `outcome`, `metrics` and `tallies`.
#'   The first metric ranks them.
#' @param spec A list: that metric's.
#' @param choices A list of `delta` and `margin`.
#' @return A data frame of `gap`, `gap_lower`, `gap_upper` and `finding`, with a
#'   row for each model in each region in turn. With a judge, its attribute
#'   `worth` has the labels that it was worth to each comparison.
#' @noRd
model_gaps <- function(source, models, layers, spec, choices) {
  size <- length(models)
  regions <- length(region_names(layers))
  pairs <- t(utils::combn(size, 2))
  if (nrow(pairs) * regions > most_regions) {
    refuse_size(
      nrow(pairs) * regions,
      most_regions,
      "comparisons of two models"
    )
  }
  level <- level_of_a_rival(choices$delta, size, regions)
  compare <- if (has_yes_or_no_pairs(source, models)) {
    compare_by_counts
  } else {
    compare_in_turn
  }
  found <- compare(source, models, pairs, layers, spec, level)
  # Each pair is taken both ways round, as the first's loss less the second's.
  ahead <- found[c("estimate", "lower", "upper")]
  behind <- rlang::set_names(-ahead[c(1, 3, 2)], names(ahead))
  higher <- models[[1]]$metrics[[1]]$better == "higher"
  losses <- if (higher) rbind(behind, ahead) else rbind(ahead, behind)
  row <- rep(c(pairs), each = regions) + (seq_len(regions) - 1) * size
  largest <- function(x) largest_by(x, row, size * regions)
  lower <- largest(losses$lower %|% -Inf)
  upper <- largest(losses$upper %|% Inf)
  code <- ifelse(upper <= choices$margin, 1L, NA)
  structure(
    vctrs::data_frame(
      gap = largest(losses$estimate) %|% NA_real_,
      gap_lower = lower,
      gap_upper = upper,
      finding = new_factor(
        replace(code, lower > choices$margin, 2L),
        c("best", "worse")
      )
    ),
    worth = found[["labels_worth"]]
  )
}

#' @param pairs A matrix with a row of two models' numbers for each pair.
#' @param level The level of each limit.
#' @inheritParams model_gaps
#' @return A data frame from [bound_summary()] of the first model less the
#'   second, with a row for each region of each pair in turn.
#' @noRd
compare_in_turn <- function(source, models, pairs, layers, spec, level) {
  with_progress("Comparing the models", function(progress) {
    stack_frames(lapply(seq_len(nrow(pairs)), function(i) {
      progress((i - 1) / nrow(pairs))
      claim <- pair_claim(source, models[pairs[i, ]], layers, spec)
      bound_summary(claim$bound, claim$tally, level)
    }))
  })
}

#' @param two A list of two of the models.
#' @return A list from [difference_claim()].
#' @noRd
pair_claim <- function(source, two, layers, spec) {
  first <- two[[1]]$metrics[[1]]
  second <- two[[2]]$metrics[[1]]
  outcome <- two[[1]]$outcome
  # Every outcome holds all the models' values of a metric of the user's own.
  if (is.null(spec$term)) {
    outcome <- pair_outcomes(outcome, two[[2]]$outcome)
    second <- second_metric(second)
  }
  pair <- paired_metric(first, second, is_censored(source$columns))
  bounded <- if (pair$apart) first else pair
  difference_claim(
    spec,
    first,
    bound_of(source, bounded, outcome = outcome, layers = layers),
    two[[1]]$tallies[[1]],
    two[[2]]$tallies[[1]],
    if (!pair$apart) {
      tally_regions(source, outcome, layers, list(pair))$tallies[[1]]
    },
    pair$apart
  )
}

#' @return A flag: is each model's metric a share of the same plain rows?
#' @noRd
has_yes_or_no_pairs <- function(source, models) {
  metric <- models[[1]]$metrics[[1]]
  is.null(source$db) &&
    is_counted(source) &&
    metric$binary &&
    identical(metric$among, second_metric(metric)$among)
}

#' As [compare_in_turn()], where one cross product counts every pair's rows
#' @noRd
compare_by_counts <- function(source, models, pairs, layers, spec, level) {
  rows <- rows_of(source)
  yes <- vapply(
    models,
    function(model) {
      metric <- model$metrics[[1]]
      values <- role_values(model$outcome, rows)
      as.double(eval(product_of(metric$among, metric$num), values))
    },
    numeric(nrow(rows))
  )
  dim(yes) <- c(nrow(rows), length(models))
  count <- function(at) {
    part <- yes[at, , drop = FALSE]
    both <- if (is.null(source$counts)) {
      crossprod(part)
    } else {
      crossprod(part, part * source$counts[at])
    }
    c(diag(both)[pairs]) - both[pairs]
  }
  alone <- visit_layers(
    layers,
    source,
    function(codes, size) {
      each <- split(seq_along(codes), new_factor(codes, as.character(1:size)))
      lapply(each, count)
    },
    function(parts) do.call(rbind, unlist(parts, FALSE, FALSE))
  )$results
  first <- c(alone[, seq_len(nrow(pairs))])
  second <- c(alone[, -seq_len(nrow(pairs))])
  n <- rep(models[[1]]$tallies[[1]]$n, nrow(pairs))
  metric <- models[[1]]$metrics[[1]]
  pair <- paired_metric(metric, second_metric(metric), FALSE)
  differences <- vctrs::data_frame(
    cell = rep(seq_along(n), each = 3),
    num = rep_len(c(-1, 0, 1), 3 * length(n)),
    count = vctrs::vec_interleave(second, n - first - second, first)
  )
  bound_summary(
    bound_of(source, pair),
    new_tally(n, first - second, pair, differences[differences$count > 0, ]),
    level
  )
}
