# The known set of rows that the labelled ones were drawn from.

# A spreadsheet may keep only two decimals of a weight.
weight_slack <- 0.0051

#' Check what goes with a population, and take the weights of the draw
#'
#' @param given A list from [shared_arguments()].
#' @return `given`, with any weights in the role `drawn`. They only say how
#'   evenly each cell was sampled.
#' @noRd
with_population <- function(given, population, method) {
  if (is.null(population)) {
    return(given)
  }
  roles <- given$roles
  others <- Filter(Negate(rlang::quo_is_null), roles[c("cluster", "proxy")])
  with <- c(
    sprintf("`%s`", names(others)),
    if (!method %in% c("exact", "approximate")) say("the {method} method"),
    if (is_survey(given$data)) "a survey design"
  )
  if (length(with) > 0) {
    refuse_combination(
      "`population`",
      with[[1]],
      "It needs labelled rows that were drawn one by one, as by draw_labels()."
    )
  }
  if (is_lazy(given$data)) {
    refuse_needs_rows(
      "A sample of a population",
      "The population may stay there."
    )
  }
  named <- ".weight" %in% names(given$data) && rlang::quo_is_null(roles$weights)
  roles$drawn <- if (named) rlang::quo(".weight") else roles$weights
  roles$weights <- rlang::quo(NULL)
  replace(given, c("roles", "max_weight"), list(roles, NULL))
}

#' @param population The user's argument.
#' @param read A list from [read_for_metrics()], of the labelled rows.
#' @return `NULL`, or a list: its `size`; the `layers`; and the labelled rows as
#'   a `sample` and as a `weighted` source. If its rows are known it also has
#'   their `source`; each region's total `score`; and matrices with a row for
#'   each region and a column for each side of the threshold: its `rows`, how
#'   many were `drawn`, and whether that was done `evenly`.
#' @noRd
read_population <- function(population, read, layers, na_rm) {
  if (is.null(population)) {
    return(NULL)
  }
  sample <- read$source
  check_whole_sample(sample)
  weight <- read_weights(sample, sample$columns$drawn, list(max_weight = Inf))
  if (is.numeric(population)) {
    check_population_size(population, sample, weight)
    return(list(
      size = population,
      layers = layers,
      sample = sample,
      weighted = sample
    ))
  }
  known <- naming_table(
    "population",
    count_population(population, read, layers, na_rm, !is.null(weight))
  )
  cells <- side_cells(sample, read$outcome, known$layers)
  drawn <- side_counts(cells, known$layers, sample$counts)
  check_no_repeats(sample, known$source)
  check_drawn_from(drawn, known, sample, cells)
  evenly <- if (is.null(weight)) {
    check_even_across(drawn, known)
    array(TRUE, dim(drawn))
  } else {
    # However they came to be drawn, a census's rows stand for themselves.
    for (region in cells$region) {
      weight[which((drawn == known$rows)[cbind(region, cells$side)])] <- 1
    }
    counts <- sample$counts %||% rep(1, length(weight))
    found <- drawn_evenly(weight, counts, cells, known, drawn)
    if (!all(found)) {
      check_stands_for(weight, counts, cells$side, known$sides)
    }
    found
  }
  weight <- weight %||%
    (known$rows / drawn)[cbind(cells$region[[1]], cells$side)] %|%
    1
  weighted <- utils::modifyList(
    unclass(sample),
    list(weight = weight, sampling = list(heaviest = max(weight)))
  )
  c(
    known,
    list(
      size = known$source$n,
      sample = sample,
      weighted = do.call(new_source, weighted, quote = TRUE),
      drawn = drawn,
      evenly = evenly
    )
  )
}

check_whole_sample <- function(sample) {
  if (is_censored(sample$columns)) {
    refuse_outcome("censored", "`population`")
  }
  if (sample$dropped$n > 0) {
    refuse(
      "missing",
      c(
        "Missing values leave out {rows} that were drawn, so the rest are no
         random sample of the population.",
        i = "Label every row that was drawn."
      ),
      rows = count_of(sample$dropped$n, "row")
    )
  }
}

check_population_size <- function(size, sample, weight) {
  check_whole(size, arg = "population")
  if (size < sample$n) {
    refuse(
      "population",
      "There are {rows}, but {.arg population} is only {size}.",
      rows = count_of(sample$n, "labelled row"),
      size = format_count(size)
    )
  }
  if (length(unique(weight)) > 1) {
    refuse(
      "population",
      c(
        "These rows were drawn at different rates, so the population's size
         alone will not do.",
        i = "Give its rows as {.arg population}."
      )
    )
  }
}

#' @param weighted A flag: have the labelled rows the weights of their draw?
#' @return A list of the population's `source`, `layers`, `rows` and `score`;
#'   and if `weighted`, its rows on the two `sides`, in any region or none.
#' @noRd
count_population <- function(population, read, layers, na_rm, weighted) {
  sample <- read$source
  outcome <- read$outcome
  table <- work_out_estimates(
    open_table(population, "lazy", "population"),
    sample$recipe
  )
  counted <- isTRUE(sample$columns$counts %in% names(table$frame))
  sided <- "flag" %in% names(outcome$roles)
  roles <- c(if (sided) "estimate", if (counted) "counts")
  source <- read_source(
    new_holdout(table, sample$columns[roles], layers, plain_sampling[1:2]),
    na_rm
  )
  own <- if (sided) {
    label_outcome(
      source,
      source$columns["estimate"],
      outcome$labels,
      outcome$threshold,
      outcome$probability
    )
  } else {
    no_outcome()
  }
  scored <- "score" %in% names(own$roles)
  found <- tally_regions(source, own, layers, bin_metrics()["score"][scored])
  flagged <- found$totals$flagged
  list(
    source = source,
    sides = if (weighted) count_sides(source, own),
    layers = found$layers,
    rows = cbind(found$totals$rows - flagged, flagged, deparse.level = 0),
    score = found$tallies$score$total
  )
}

count_sides <- function(source, outcome) {
  everywhere <- freeze_regions(NULL, NULL, source$frame, NULL)
  totals <- tally_regions(source, outcome, everywhere, list())$totals
  c(totals$rows - totals$flagged, totals$flagged)
}

#' @return A list: each row's `side`, 2 if it is flagged and else 1; and for
#'   each layer, its `region` among those of all the layers.
#' @noRd
side_cells <- function(sample, outcome, layers) {
  sizes <- layer_sizes(layers)
  flag <- role_values(outcome, sample$frame)$flag %||%
    logical(nrow(sample$frame))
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
