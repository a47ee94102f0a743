#' @param sample A list from [read_binary_sample()].
#' @return A list of double vectors: each feature's `low`, `high` and `cells`.
#' @noRd
lay_grid <- function(choices, sample, cells, domain) {
  features <- names(choices$features)
  domain <- if (is.null(domain) && choices$method == "grid") {
    lapply(sample$x, range)
  } else {
    read_domain(domain %||% c(0, 1), features)
  }
  grid <- list(
    low = unname(vapply(domain, min, 0)),
    high = unname(vapply(domain, max, 0))
  )
  for (j in seq_along(features)) {
    check_within(sample$x[[j]], domain[[j]], features[[j]], sample$source)
  }
  if (is.null(cells)) {
    choose <- if (choices$method == "grid") {
      balanced_cells
    } else {
      theorem_two_cells
    }
    return(c(
      grid,
      list(cells = choose(choices, length(sample$event), grid$high - grid$low))
    ))
  }
  check_whole(cells, several = TRUE)
  grid$cells <- as.double(for_each(cells, features, "cells"))
  if (prod(grid$cells) > most_cells) {
    refuse_size(prod(grid$cells), most_cells, "cells")
  }
  grid
}

read_domain <- function(domain, features) {
  pairs <- if (is.list(domain)) as.list(domain) else list(domain)
  lapply(for_each(pairs, features, "limits"), function(pair) {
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

check_within <- function(x, domain, name, source) {
  bad <- x < domain[[1]] | x > domain[[2]]
  if (any(bad)) {
    refuse(
      "limits",
      c(
        "{.field {name}} is outside the domain, {domain[1]} to
         {domain[2]}, {where}.",
        i = "Set {.arg limits} to the range that it can take."
      ),
      name = name,
      domain = domain,
      where = where_bad(bad, source)
    )
  }
}

theorem_two_cells <- function(choices, n, sides) {
  d <- length(sides)
  cells <- rep(ceiling(signif(n^(1 / (8 * d)), 12)), d)
  replace(cells, cumprod(cells) > most_cells, 1)
}

# Minimises the width that rows spread evenly, at a rate of a half, would get.
balanced_cells <- function(choices, n, sides) {
  slacks <- 2^seq(1, -20, by = -0.125)
  options <- unique(lapply(slacks, function(slack) {
    pmax(1, ceiling(choices$lambda * sides / slack))
  }))
  options <- Filter(function(x) prod(x) <= min(n, most_cells), options)
  options <- c(list(rep(1, length(sides))), options)
  widths <- vapply(
    options,
    function(cells) {
      each <- n / prod(cells)
      level <- level_of_an_interval(choices$delta, prod(cells))
      limits <- cpp_exact_limits(each / 2, each, level)
      limits$upper - limits$lower + 2 * cell_slack(choices, sides / cells)
    },
    numeric(1)
  )
  options[[which.min(widths)]]
}

cell_slack <- function(choices, sides) {
  if (choices$euclidean) {
    sqrt(sum((choices$lambda * sides)^2))
  } else {
    sum(choices$lambda * sides)
  }
}

grid_cells <- function(grid, x) {
  cpp_grid_cells(x, grid$low, grid$high, grid$cells)
}

#' @param fixed A flag: was the grid laid without looking at the rows?
#' @noRd
bound_cells <- function(choices, grid, sample, fixed) {
  cell <- grid_cells(grid, sample$x)
  grid$occupied <- sort(unique(cell))
  counts <- tally_events(
    match(cell, grid$occupied),
    length(grid$occupied),
    sample$event
  )
  means <- if (choices$method == "thesis") {
    cpp_algorithm_one_limits(
      counts$events,
      counts$n,
      length(sample$event),
      prod(grid$cells),
      choices$delta
    )
  } else {
    bound <- if (fixed) cpp_exact_limits else cpp_unequal_limits
    level <- level_of_an_interval(choices$delta, length(counts$n))
    bound(counts$events, counts$n, level)
  }
  sides <- (grid$high - grid$low) / grid$cells
  slack <- cell_slack(choices, sides)
  place <- arrayInd(grid$occupied, grid$cells)
  edge <- function(j, back) grid$low[[j]] + (place[, j] - back) * sides[[j]]
  table <- cell_table(
    choices,
    lapply(seq_along(sides), edge, 1),
    lapply(seq_along(sides), edge, 0),
    counts,
    list(
      lower = pmax(0, means$lower - slack),
      upper = pmin(1, means$upper + slack)
    ),
    means
  )
  list(grid = grid, table = table)
}

#' @param from,to Lists with a double vector for each feature.
#' @param counts A list of `n` and `events`.
#' @param points,means Lists of `lower` and `upper`.
#' @noRd
cell_table <- function(choices, from, to, counts, points, means) {
  edges <- vctrs::vec_interleave(from, to)
  names(edges) <- paste0(
    rep(names(choices$features), each = 2),
    c("_from", "_to")
  )
  tibble::new_tibble(c(
    edges,
    probability_columns(choices, counts, points),
    list(mean_lower = means$lower, mean_upper = means$upper)
  ))
}
