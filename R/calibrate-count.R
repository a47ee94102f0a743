plan_binning <- function(bins, breaks, split, delta, tolerance, ratio) {
  check_rate(tolerance)
  if (!is.null(bins)) {
    check_whole(bins)
    check_bin_count(bins)
  }
  if (!is.null(split)) {
    check_rate(split)
  }
  if (!is.null(breaks)) {
    check_breaks(breaks)
    if (!is.null(bins) || !is.null(split)) {
      refuse(
        "argument",
        "{.arg breaks} fixes the bins, so leave out {.arg bins}
                          and {.arg split}."
      )
    }
  }
  list(
    bins = bins,
    breaks = if (!is.null(breaks)) as.double(breaks),
    split = split,
    delta = delta,
    tolerance = if (is.null(ratio)) tolerance else NA_real_,
    ratio = if (!is.null(ratio)) ratio_ends(ratio)[[1]]
  )
}

calibration_needs <- c(
  labels = "Calibration is of the probability of an event, and an amount has
    no events."
)

check_breaks <- function(breaks) {
  if (
    !is.numeric(breaks) ||
      length(breaks) < 2 ||
      anyNA(breaks) ||
      is.unsorted(breaks, strictly = TRUE)
  ) {
    refuse_argument(
      "breaks",
      "two or more rising numbers",
      breaks,
      "Give the edges, as in seq(0, 1, 0.1)."
    )
  }
}

#' The outcome of two labels and a score on any scale
#' @noRd
score_outcome <- function(source, event) {
  columns <- source$columns
  label_outcome(
    source,
    columns,
    two_labels(source, columns$truth, event, columns$estimate)
  )
}

#' Lay the bins, count the rows in them and bound their rates
#'
#' @inheritParams tally_regions
#' @param plan A list from [plan_binning()].
#' @param bound A string: the name of the bound.
#' @param ... Further fields of the fit.
#' @param earlier The anytime fit that the rows are added to, or `NULL`.
#' @noRd
bin_fit <- function(
  source,
  outcome,
  layers,
  plan,
  ...,
  method = method_of(source),
  earlier = NULL
) {
  bound <- bound_of(source)
  score <- eval(outcome$roles$score, rows_of(specimens_of(source)))
  probabilities <- are_probabilities(score) && !isFALSE(earlier$probabilities)
  ends <- if (probabilities) c(0, 1) else c(-Inf, Inf)
  rows <- list(source = source, outcome = outcome)
  if (must_fetch_scores(source)) {
    rows <- fetch_rows(source, outcome, layers, names(outcome$roles))
  }
  batch <- if (has_strata(source) && is.null(plan$breaks)) {
    count_bins_apart(rows$source, rows$outcome, layers, ends, plan)
  } else if (is.null(rows$source$db)) {
    count_bins(rows$source, rows$outcome, layers, ends, plan)
  } else if (is_plain(source$columns)) {
    slots <- fetch_slots(source, outcome, layers, plan)
    count_bins(slots$source, slots$outcome, layers, ends, plan)
  } else {
    query_bins(source, outcome, layers, plan)
  }
  counted <- add_earlier_bins(batch, earlier)
  choices <- list(
    delta = plan$delta,
    tolerance = plan$tolerance,
    ratio = plan$ratio,
    method = method,
    guarantee = guarantee_of(bound),
    probabilities = probabilities
  )
  seen <- if (method == "anytime") {
    remember_rows(source, batch$slots, earlier$seen)
  }
  binned <- bin_table(batch$layers, batch$bins, counted, bound, choices)
  new_fit(
    c("vouch_bin_fit", "vouch_probability_fit"),
    source,
    outcome,
    !!!choices,
    ...,
    !!!batch[c("layers", "edges", "n_split")],
    tally = counted$slots,
    table = binned$table,
    std_errors = binned$std_errors,
    profile = if (probabilities) {
      score_profile(rows$source, rows$outcome, batch$layers, earlier)
    },
    fixed = !is.null(plan$breaks),
    n_on_edge = sum(batch$bins$lone) + 0,
    tallies = if (method == "anytime") counted$tallies,
    seen = seen[c("batches", "clusters")],
    events = batch$events,
    cautions = seen$cautions,
    earlier = earlier
  )
}

#' @return A flag: must a database send each score, for rows to be weighted?
#' @noRd
must_fetch_scores <- function(source) {
  !is.null(source$db) && (is_censored(source$columns) || has_strata(source))
}

#' @return A list: the `layers`, with their groups listed; and each row's
#'   `region`, or `NULL` if there is just the one.
#' @noRd
bin_regions <- function(layers, source, plan) {
  if (is_everywhere(layers)) {
    terms <- layers[[1]]$terms
    return(list(layers = list(condition_layer(terms[[1]], names(terms)))))
  }
  # The regions of an anytime fit were found disjoint in its first rows.
  if (isTRUE(plan$resumed)) {
    return(list(layers = layers, region = first_region(layers, source)))
  }
  assign_disjoint(layers, source, "Calibration")
}

bin_metrics <- function() {
  list(
    rate = metric_named("prevalence"),
    score = mean_metric("score", "score", c(-Inf, Inf))
  )
}

#' Lay the edges on rows in memory, and count them
#'
#' @param ends The outer edges.
#' @param edges A data frame from [lay_edges()], if other rows placed them.
#' @return A list: the `layers`, the `edges`, and the `bins` from [slot_bins()];
#'   the rows, events and sum of scores in the `slots`; with clusters or
#'   weights, the bins' `tallies` from [bin_tallies()]; the rows
#'   spent on the edges, `n_split`; and the `events` in all the rows.
#' @noRd
count_bins <- function(source, outcome, layers, ends, plan, edges = NULL) {
  placed <- bin_regions(layers, source, plan)
  roles <- role_values(outcome, rows_of(source))
  score <- as.double(roles$score)
  region <- placed[["region"]]
  size <- length(region_names(placed$layers))
  first <- if (!is.null(plan$split)) split_rows(source, plan$split)$first
  part <- function(x) if (is.null(first)) x else x[first]
  edges <- edges %||%
    lay_edges(
      size,
      ends,
      plan,
      part(score),
      part(region),
      part(source$counts)
    )
  if (!is.null(plan$breaks)) {
    check_spanned(score, plan$breaks, source)
  }
  slot <- score_slots(edges, score, region)
  slot[first] <- NA
  sums <- roles[["mean_score"]] %||% score
  slots <- vctrs::data_frame(
    !!!tally_events(slot, 2L * nrow(edges), roles$event, source$counts),
    score = cpp_tally_codes(
      slot,
      2L * nrow(edges),
      if (is.null(source$counts)) sums else sums * source$counts
    )
  )
  bins <- slot_bins(edges, slots$n)
  list(
    layers = placed$layers,
    edges = edges,
    bins = bins,
    slots = slots,
    tallies = if (!is_counted(source)) {
      bin_tallies(source, roles, bins, bins$bin[slot], all(is.finite(ends)))
    },
    n_split = sum(source$counts[first] %||% length(first)) + 0,
    events = count_events(source, outcome, roles)
  )
}

#' @param bin An integer vector: each row's bin.
#' @param probabilities A flag: do the scores lie from 0 to 1?
#' @return A list of tallies. In strata, the mean score may be less sure than
#'   the rate, so it is bounded too, by its `place` between the bin's ends.
#' @noRd
bin_tallies <- function(source, roles, bins, bin, probabilities) {
  tally <- function(metric, roles) {
    tally_metric(source, roles, bin, length(bins$from), metric)
  }
  tallies <- lapply(bin_metrics(), tally, roles)
  if (has_strata(source) && probabilities) {
    ends <- unit_ends(bins)
    roles$score <- ((roles$score - ends$from[bin]) / ends$width[bin]) %|% 0
    tallies$place <- tally(mean_metric("place", "score", c(0, 1)), roles)
  }
  tallies
}

#' As [count_bins()], where the rows that place the edges may not be counted
#'
#' The rest must be a source of their own, for their strata to have the right
#' weights.
#' @noRd
count_bins_apart <- function(source, outcome, layers, ends, plan) {
  placed <- bin_regions(layers, source, plan)
  roles <- role_values(outcome, rows_of(source))
  parts <- if (is.null(plan$split)) {
    set_aside(source, list(roles$score + 0, roles$event, placed[["region"]]))
  } else {
    halves <- split_rows(source, plan$split)[c("first", "second")]
    lapply(halves, slice_source, source = source)
  }
  aside <- parts[[1]]
  edges <- lay_edges(
    length(region_names(placed$layers)),
    ends,
    replace(plan, "split", aside$n / source$n),
    as.double(role_values(outcome, rows_of(aside))$score),
    bin_region(placed$layers, aside),
    aside$counts
  )
  plan$split <- NULL
  found <- count_bins(parts[[2]], outcome, placed$layers, ends, plan, edges)
  found$n_split <- aside$n
  replace(found, "events", count_events(source, outcome, roles))
}

#' The same, for fixed breaks on clusters or weights in a database
#' @noRd
query_bins <- function(source, outcome, layers, plan) {
  if (length(layers) > 1) {
    bin_regions(layers, placeable_rows(source, layers), plan)
  }
  within <- list(
    expr = call(
      "cut",
      outcome$roles$score,
      plan$breaks,
      labels = FALSE,
      include.lowest = TRUE
    ),
    size = length(plan$breaks) - 1L,
    place = function(bin) {
      check_spanned(
        replace(plan$breaks[bin], is.na(bin), NaN),
        plan$breaks,
        source
      )
      as.integer(bin)
    }
  )
  found <- tally_regions(source, outcome, layers, bin_metrics(), within)
  edges <- lay_edges(length(region_names(found$layers)), NULL, plan)
  bins <- slot_bins(edges, numeric(2 * nrow(edges)))
  # A bin's first slot stands for all of them.
  first <- match(seq_along(bins$from), bins$bin)
  in_slots <- function(x) replace(numeric(length(bins$bin)), first, x)
  tallies <- found$tallies
  slots <- vctrs::data_frame(
    n = in_slots(tallies$rate$n),
    events = in_slots(tallies$rate$total),
    score = in_slots(tallies$score$total)
  )
  c(
    found[c("layers", "tallies", "events")],
    list(edges = edges, bins = bins, slots = slots, n_split = 0)
  )
}

#' @param batch A list from [count_bins()].
#' @return A list of the `slots` and any `tallies`, of all the rows so far.
#' @noRd
add_earlier_bins <- function(batch, earlier) {
  slots <- batch$slots
  tallies <- batch$tallies
  if (!is.null(tallies)) {
    # Only the mean score is wanted, so its two sums will do.
    score <- tallies$score
    tallies$score <- new_tally(
      sum_part(score, "den"),
      sum_part(score, "num"),
      bin_metrics()$rate
    )
  }
  if (!is.null(earlier)) {
    slots[] <- lapply(names(slots), function(name) {
      slots[[name]] + (earlier$tally[[name]] %||% NA)
    })
    tallies <- if (!is.null(tallies)) {
      Map(merge_tallies, tallies, earlier$tallies)
    }
  }
  list(slots = slots, tallies = tallies)
}

#' @param score A double vector, `NaN` where it is known only to be outside.
#' @noRd
check_spanned <- function(score, breaks, source) {
  ends <- range(breaks)
  if (
    anyNA(score) || min(score, Inf) < ends[[1]] || max(score, -Inf) > ends[[2]]
  ) {
    refuse(
      "scores",
      c(
        "{.field {column}} is outside {.arg breaks}, {ends[1]} to
         {ends[2]}, {where}.",
        i = "Check its scale, or let the breaks run from {.code -Inf} to
             {.code Inf}."
      ),
      column = source$columns$estimate,
      ends = ends,
      where = where_bad(score < ends[[1]] | score > ends[[2]], source)
    )
  }
}

bin_region <- function(layers, source) {
  if (!is_everywhere(layers)) first_region(layers, source)
}
