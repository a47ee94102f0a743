# Do the labelled rows look like a draw from their population?

# A spreadsheet may keep only two decimals of a weight.
weight_slack <- 0.0051

#' @return A list: each row's `side`, 2 if it is flagged and else 1; and for
#'   each layer, its `region` among those of all the layers.
#' @noRd
side_cells <- function(sample, outcome, layers) {
  sizes <- layer_sizes(layers)
  flag <- role_values(outcome, rows_of(sample))$flag %||%
    logical(nrow(rows_of(sample)))
  list(
    side = 1L + flag,
    region = Map(
      function(layer, offset) locate(layer, sample)$codes + offset,
      layers,
      cumsum(sizes) - sizes
    )
  )
}

#' @param cells A list from [side_cells()].
#' @param x A double vector with a value for each row, or `NULL` for 1.
#' @return A matrix of its sums, by region and side.
#' @noRd
side_counts <- function(cells, layers, x) {
  size <- sum(layer_sizes(layers))
  each <- lapply(cells$region, function(region) {
    cpp_tally_codes(region + size * (cells$side - 1L), 2L * size, x)
  })
  matrix(Reduce(`+`, each), size)
}

check_drawn_from <- function(drawn, known, sample, cells) {
  grouped <- vapply(known$layers, `[[`, "", "kind") == "groups"
  strangers <- Reduce(`|`, lapply(cells$region[grouped], is.na), FALSE)
  over <- which(drawn > known$rows, arr.ind = TRUE)
  if (any(strangers) || nrow(over) > 0) {
    refuse(
      "population",
      c(
        if (any(strangers)) {
          "The population has no row in the group of the labelled {where}."
        } else {
          "{.val {region}} has {n} labelled {side} rows, but the population has
           only {size}."
        },
        i = "Give all the rows that they were drawn from, the labelled ones
             too, with the same estimates and groups."
      ),
      where = sub("^in ", "", where_bad(strangers, sample)),
      region = region_names(known$layers)[over[, 1]][1],
      side = c("unflagged", "flagged")[over[, 2]][1],
      n = drawn[over][1],
      size = known$rows[over][1]
    )
  }
}

#' Refuse labelled rows that repeat, where the population's do not
#' @noRd
check_no_repeats <- function(sample, population) {
  shared <- intersect(names(sample$original), names(population$given))
  shared <- setdiff(shared, unlist(sample$columns[c("truth", "drawn")]))
  shared <- Filter(
    function(name) length(plain_columns(sample$original[name])) > 0,
    shared
  )
  # A spreadsheet may round the fractions, but ids come back as they went.
  whole <- Filter(
    function(name) !is_measurement(sample$original[[name]]),
    shared
  )
  for (names in Filter(length, unique(list(whole, shared)))) {
    repeats <- vctrs::vec_duplicate_id(sample$original[names]) !=
      seq_len(nrow(sample$original))
    if (any(repeats) && count_distinct(population, names) >= population$n) {
      refuse(
        "population",
        c(
          "{count} {cli::qty(n)}labelled row{?s} repeat{?s/} an earlier one,
           {where}.",
          i = "Give each row that was drawn once."
        ),
        count = format_count(sum(repeats)),
        n = sum(repeats),
        where = where_bad(repeats, new_source(sample$original))
      )
    }
  }
}

#' Refuse weights that stand for other rows than the population's
#'
#' Part of a cell was then out of the draw's reach, or all but, and no limit
#' could allow for that part.
#' @param side An integer vector: each labelled row's side.
#' @param sizes The population's rows on each side.
#' @noRd
check_stands_for <- function(weight, counts, side, sizes) {
  total <- cpp_tally_codes(side, 2L, counts * weight)
  # A draw that paid the threshold no heed adds up only over both sides.
  blind <- all(weight[side == 2] %in% weight[side == 1])
  gap <- if (blind) sum(total - sizes) else total - sizes
  if (any(abs(gap) > weight_slack * sum(counts))) {
    refuse(
      "population",
      c(
        "The weights stand for {total[[2]]} flagged and {total[[1]]} other rows,
         but the population has {sizes[[2]]} and {sizes[[1]]}.",
        i = "Give the threshold that {.fn draw_labels} had, and just the rows
             that it could draw."
      ),
      total = format_count(round(total)),
      sizes = format_count(sizes)
    )
  }
}

#' @param drawn A matrix: the labelled rows of each cell.
#' @return A logical matrix: was each cell sampled at one rate? It was if its
#'   rows have the weight of a simple draw from the cell, its region, its side,
#'   or from all the rows.
#' @noRd
drawn_evenly <- function(weight, counts, cells, known, drawn) {
  unlike <- function(rate) abs(weight - rate) > weight_slack + 1e-9 * weight
  misfits <- function(rate) {
    Reduce(
      `+`,
      lapply(cells$region, function(region) {
        side_counts(
          list(side = cells$side, region = list(region)),
          known$layers,
          unlike(array(rate, dim(drawn))[cbind(region, cells$side)]) + 0
        )
      })
    )
  }
  evenly <- misfits(known$rows / drawn) == 0 |
    rowSums(misfits(rowSums(known$rows) / rowSums(drawn))) == 0
  sides <- cpp_tally_codes(cells$side, 2L, counts)
  simple <- !any(unlike(sum(known$sides) / sum(sides)))
  for (side in 1:2) {
    own <- unlike(known$sides[[side]] / sides[[side]])[cells$side == side]
    evenly[, side] <- evenly[, side] | simple | !any(own)
  }
  evenly
}

# Regions that overlap can each be a simple random sample only if the draw paid
# them no heed.
check_even_across <- function(drawn, known) {
  if (length(known$layers) == 1) {
    return(invisible())
  }
  expected <- sweep(known$rows, 2, colSums(drawn) / colSums(known$rows), `*`)
  if (any(abs(drawn - expected) > 4.5 * sqrt(expected) + 3, na.rm = TRUE)) {
    refuse(
      "population",
      c(
        "The labels are spread unevenly over regions that may overlap.",
        i = "Keep the column {.field .weight} that {.fn draw_labels} gave them."
      )
    )
  }
}

#' Refuse a sample whose scores no simple draw from each cell would give
#'
#' On each side they lie between known ends, so Hoeffding's bound applies, and
#' an honest draw is refused less than once in a million.
#' @noRd
check_even_within <- function(drawn, known, cells, sample, outcome) {
  if (is.null(known$flagged_score) || !outcome$probability) {
    return(invisible())
  }
  score <- role_values(outcome, rows_of(sample))$score * (sample$counts %||% 1)
  first <- seq_len(layer_sizes(known$layers)[[1]])
  sum_of <- function(x) colSums(x[first, , drop = FALSE], na.rm = TRUE)
  totals <- cbind(known$score - known$flagged_score, known$flagged_score)
  n <- sum_of(drawn)
  ends <- c(0, outcome$threshold, 1)
  along <- function(x) {
    pmin(pmax((sum_of(x) / n - ends[1:2]) / diff(ends), 1e-9), 1 - 1e-9)
  }
  seen <- along(side_counts(cells, known$layers, score))
  due <- along(drawn * totals / known$rows)
  divergence <- seen *
    log(seen / due) +
    (1 - seen) * log((1 - seen) / (1 - due))
  if (any(n * divergence > log(4e6), na.rm = TRUE)) {
    refuse(
      "population",
      c(
        "The labelled rows' scores are unlike the population's on their side of
         the threshold, so they are no simple sample of it.",
        i = "Give the {.arg threshold} that {.fn draw_labels} had, and keep its
             column {.field .weight}."
      )
    )
  }
}
