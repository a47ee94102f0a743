#' @param sample A list from [read_binary_sample()].
#' @return A list of double vectors: each feature's `low`, `high` and `cells`.
#' @noRd
lay_grid <- function(fit, sample, cells, limits) {
  features <- names(fit$features)
  limits <- if (is.null(limits) && fit$method == "grid") {
    fit$ranges
  } else {
    read_limits(limits %||% c(0, 1), features)
  }
  grid <- list(
    low = unname(vapply(limits, min, 0)),
    high = unname(vapply(limits, max, 0))
  )
  for (j in seq_along(features)) {
    check_within(sample$x[[j]], limits[[j]], features[[j]], sample$rows)
  }
  if (is.null(cells)) {
    choose <- if (fit$method == "grid") balanced_cells else theorem_two_cells
    return(c(grid, list(cells = choose(fit, grid$high - grid$low))))
  }
  check_whole(cells, several = TRUE)
  grid$cells <- as.double(for_each_feature(cells, features, "cells"))
  if (prod(grid$cells) > most_cells) {
    refuse_size(prod(grid$cells), most_cells, "cells")
  }
  grid
}

read_limits <- function(limits, features) {
  pairs <- if (is.list(limits)) as.list(limits) else list(limits)
  lapply(for_each_feature(pairs, features, "limits"), function(pair) {
    if (inherits(pair, c("Date", "POSIXct"))) {
      pair <- as.double(pair)
    }
    check_number(
      pair,
      function(x) length(x) == 2 && x[[1]] < x[[2]],
      "a rising pair of numbers, or a list of them",
      TRUE,
      "limits"
    )
    as.double(pair)
  })
}

check_within <- function(x, limits, name, rows) {
  bad <- x < limits[[1]] | x > limits[[2]]
  if (any(bad)) {
    refuse(
      "limits",
      c(
        "{.field {name}} is outside the domain, {limits[1]} to
         {limits[2]}, {where}.",
        i = "Set {.arg limits} to the range that it can take."
      ),
      name = name,
      limits = limits,
      where = where_bad(bad, rows)
    )
  }
}

theorem_two_cells <- function(fit, sides) {
  d <- length(sides)
  cells <- rep(ceiling(signif(fit$n^(1 / (8 * d)), 12)), d)
  replace(cells, cumprod(cells) > most_cells, 1)
}

# Minimises the width that rows spread evenly, at a rate of a half, would get.
balanced_cells <- function(fit, sides) {
  slacks <- 2^seq(1, -20, by = -0.125)
  options <- unique(lapply(slacks, function(slack) {
    pmax(1, ceiling(fit$lambda * sides / slack))
  }))
  options <- Filter(function(x) prod(x) <= min(fit$n, most_cells), options)
  options <- c(list(rep(1, length(sides))), options)
  widths <- vapply(
    options,
    function(cells) {
      n <- fit$n / prod(cells)
      limits <- cpp_exact_limits(n / 2, n, fit$delta / (2 * prod(cells)))
      limits$upper - limits$lower + 2 * cell_slack(fit, sides / cells)
    },
    numeric(1)
  )
  options[[which.min(widths)]]
}

cell_slack <- function(fit, sides) {
  if (fit$euclidean) {
    sqrt(sum((fit$lambda * sides)^2))
  } else {
    sum(fit$lambda * sides)
  }
}

grid_cells <- function(grid, x) {
  cpp_grid_cells(x, grid$low, grid$high, grid$cells)
}

#' @param fixed A flag: was the grid laid without looking at the rows?
#' @noRd
with_cells <- function(fit, sample, fixed) {
  grid <- fit$grid
  cell <- grid_cells(grid, sample$x)
  fit$grid$occupied <- sort(unique(cell))
  counts <- tally_events(
    match(cell, fit$grid$occupied),
    length(fit$grid$occupied),
    sample$event
  )
  means <- if (fit$method == "thesis") {
    cpp_algorithm_one_limits(
      counts$events,
      counts$n,
      fit$n,
      prod(grid$cells),
      fit$delta
    )
  } else {
    limits <- if (fixed) cpp_exact_limits else cpp_unequal_limits
    limits(counts$events, counts$n, fit$delta / (2 * length(counts$n)))
  }
  sides <- (grid$high - grid$low) / grid$cells
  slack <- cell_slack(fit, sides)
  place <- arrayInd(fit$grid$occupied, grid$cells)
  edge <- function(j, back) grid$low[[j]] + (place[, j] - back) * sides[[j]]
  with_cell_table(
    fit,
    lapply(seq_along(sides), edge, 1),
    lapply(seq_along(sides), edge, 0),
    counts,
    list(
      lower = pmax(0, means$lower - slack),
      upper = pmin(1, means$upper + slack)
    ),
    means
  )
}
