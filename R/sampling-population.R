# Labelled rows that were drawn without replacement from a known set of rows.

#' @export
sampling_traits.vouch_population_sampling <- function(sampling) {
  new_sampling_traits(
    "A known `population`",
    independent = FALSE,
    finite = TRUE,
    roles = "cluster",
    methods = c("anytime", "conformal"),
    why = "It needs labelled rows that were drawn one by one, as by
      draw_labels().",
    instead = "Its claims are about those rows, and say nothing of later ones."
  )
}

#' @export
open_sampling.vouch_population_sampling <- function(sampling, given, value) {
  if (is.null(value("population"))) {
    return(NULL)
  }
  if (is_lazy(given$data)) {
    refuse_needs_rows(
      "A sample of a population",
      "The population may stay there."
    )
  }
  roles <- given$roles
  named <- ".weight" %in% names(given$data) && rlang::quo_is_null(roles$weights)
  roles$drawn <- if (named) rlang::quo(".weight") else roles$weights
  roles$weights <- rlang::quo(NULL)
  held <- list(population = value("population"))
  replace(given, c("roles", "max_weight", "held"), list(roles, NULL, held))
}

#' @export
settle_sampling.vouch_population_sampling <- function(
  sampling,
  read,
  specs,
  na_rm
) {
  known <- read_population(sampling$held$population, read, read$layers, na_rm)
  read$layers <- known$layers
  read$source <- known$weighted
  read$source$sampling$size <- known$size
  everyone <- if (!is.null(known$rows)) {
    list(source = known$source, sizes = rowSums(known$rows))
  }
  with_held(read, list(population = known, everyone = everyone))
}

#' @export
own_bound.vouch_population_sampling <- function(
  sampling,
  source,
  metric,
  outcome,
  layers,
  ...
) {
  bound_for_population(sampling$held$population, outcome, layers, metric)
}

#' @export
describe_sampling.vouch_population_sampling <- function(sampling, fit) {
  list(
    condition = "these rows were drawn at random",
    scope = say(
      "; this is about the {count_of(sampling$size, 'row')} that were drawn
       from, not future ones"
    ),
    assumes = say(
      "The labelled rows were drawn at random from the population: all at one
       rate or, where its rows were given, at one rate on each side of the
       threshold in each region."
    ),
    everyone = "rows",
    settings = list(population = sampling$size)
  )
}

#' @param population The user's argument.
#' @param read A list from [read_for_metrics()], of the labelled rows.
#' @return `NULL`, or a list: its `size`; the `layers`; and the labelled rows as
#'   a `sample` and as a `weighted` source. If only its size is known, it says
#'   whether strata were `pooled`. Otherwise it has its rows'
#'   `source`; each region's total `score`; and matrices with a row for
#'   each region and a column for each side of the threshold: its `rows`, how
#'   many were `drawn`, and whether that was done `evenly`.
#' @noRd
read_population <- function(population, read, layers, na_rm) {
  sample <- read$source
  check_whole_sample(sample)
  weight <- read_weights(sample, sample$columns$drawn, list(max_weight = Inf))
  if (is.numeric(population)) {
    check_population_size(population, sample, weight)
    return(list(
      size = population,
      layers = layers,
      sample = sample,
      weighted = sample,
      pooled = length(unique(sample$original[[".stratum"]])) > 1
    ))
  }
  known <- naming_table(
    "population",
    count_population(population, read, layers, na_rm, !is.null(weight))
  )
  cells <- side_cells(sample, read$outcome, known$layers)
  drawn <- side_counts(cells, known$layers, sample$counts)
  check_no_repeats(sample, known$source)
  own_rate <- (known$rows / drawn)[cbind(cells$region[[1]], cells$side)]
  sure <- (abs((weight %||% NA) - own_rate) <= weight_slack) %in% TRUE
  check_rounded_scores(sample, read$outcome, known$source, sure)
  check_drawn_from(drawn, known, sample, cells)
  values <- count_shared_values(sample, known, cells)
  layer <- rep(rep(seq_along(known$layers), layer_sizes(known$layers)), 2)
  evenly <- if (is.null(weight)) {
    check_even_across(drawn, known)
    check_even_within(drawn, known, cells, sample, read$outcome)
    check_simple_draw(values, layer)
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
  pooled <- pools_strata(sample, cells, known$layers) |
    is_too_even(values, layer)
  weight <- weight %||% own_rate %|% 1
  weighted <- sample
  weighted$weight <- weight
  weighted$sampling$heaviest <- max(weight)
  c(
    known,
    list(
      size = known$source$n,
      sample = sample,
      weighted = weighted,
      drawn = drawn,
      evenly = evenly & !pooled
    )
  )
}

check_whole_sample <- function(sample) {
  if (is_censored(sample$columns)) {
    refuse_censored(
      "`population`",
      "Its limits count the events among the rows that were drawn."
    )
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
#' @return A list of the population's `source`, `outcome`, `layers`, `rows` and
#'   `score`; and if `weighted`, its rows on the two `sides`, in any region or
#'   none, or else the `flagged_score`.
#' @noRd
count_population <- function(population, read, layers, na_rm, weighted) {
  sample <- read$source
  outcome <- read$outcome
  table <- work_out_estimates(
    open_table(population, "population"),
    sample$recipe
  )
  counted <- isTRUE(sample$columns$counts %in% names(table$frame))
  sided <- "flag" %in% names(outcome$roles)
  roles <- c(if (sided) "estimate", if (counted) "counts")
  source <- read_source(
    new_holdout(table, sample$columns[roles], layers, plain_sampling[1:2]),
    na_rm,
    also = shared_columns(sample, table$frame)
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
  sums <- list(score = bin_metrics()$score)
  sums$above <- replace(sums$score, "among", list(quote(flag)))
  found <- tally_regions(source, own, layers, sums[scored & c(TRUE, !weighted)])
  flagged <- found$totals$flagged
  list(
    source = source,
    outcome = own,
    sides = if (weighted) count_sides(source, own),
    layers = found$layers,
    rows = cbind(found$totals$rows - flagged, flagged, deparse.level = 0),
    score = found$tallies$score$total,
    flagged_score = found$tallies$above$total
  )
}

count_sides <- function(source, outcome) {
  totals <- tally_regions(source, outcome, everywhere(), list())$totals
  c(totals$rows - totals$flagged, totals$flagged)
}
