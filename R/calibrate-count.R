plan_binning <- function(bins, breaks, split, delta, tolerance) {
  check_delta(delta)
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
    tolerance = tolerance
  )
}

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

score_labels <- function(rows, event) {
  two_labels(rows, rows$columns$truth, event, rows$columns$estimate)
}

#' Lay the bins, count the rows in them and bound their rates
#'
#' @param rows A list from [read_holdout()], with its `labels`.
#' @param plan A list from [plan_binning()].
#' @param bound A string: the name of the bound.
#' @param ... Further fields of the fit.
#' @param earlier The anytime fit that the rows are added to, or `NULL`.
#' @noRd
bin_fit <- function(
  rows,
  plan,
  bound,
  ...,
  method = bound,
  guarantee = NULL,
  earlier = NULL
) {
  laid <- if (is.null(earlier)) {
    lay_bins(rows, plan)
  } else {
    place_in_bins(rows, earlier)
  }
  counted <- count_bins(laid, !is.null(plan$breaks), earlier)
  sampling <- merge_sampling(rows$sampling, earlier$sampling)
  choices <- list(
    delta = plan$delta,
    tolerance = plan$tolerance,
    method = method,
    guarantee = guarantee %||% guarantee_of(bound_named(bound), sampling),
    probabilities = laid$probabilities
  )
  seen <- if (bound == "anytime") remember_rows(rows, earlier$seen)
  new_fit(
    c("vouch_bin_fit", "vouch_probability_fit"),
    rows,
    !!!choices,
    ...,
    layers = laid$layers,
    edges = laid$edges,
    tally = counted$slots,
    table = bin_table(laid$layers, counted, bound_named(bound), choices),
    fixed = !is.null(plan$breaks),
    n_split = row_total(rows) - row_total(laid$rows),
    n_on_edge = sum(counted$bins$lone) + 0,
    tallies = if (bound == "anytime") counted$tallies,
    seen = seen[c("batches", "clusters")],
    events = if (sum(counted$slots$n) == row_total(rows)) {
      sum(counted$slots$events)
    } else {
      count_events(rows)
    },
    cautions = seen$cautions,
    earlier = earlier
  )
}

#' @return A list: the `layers`; the `edges`; are the scores `probabilities`?;
#'   and the `rows` to count, with each one's `score` and `region`.
#' @noRd
lay_bins <- function(rows, plan) {
  placed <- if (is_everywhere(rows$layers)) {
    terms <- rows$layers[[1]]$terms
    list(layers = list(condition_layer(terms[[1]], names(terms))))
  } else if (lists_groups_itself(rows)) {
    tally_regions(rows, rows$layers, list(metric_named("prevalence")))
  } else {
    assign_disjoint(rows$layers, rows, "Calibration")
  }
  score <- read_scores(rows, rows$columns$estimate)
  probabilities <- are_probabilities(score)
  lay <- function(...) {
    ends <- if (probabilities) c(0, 1) else c(-Inf, Inf)
    lay_edges(length(region_names(placed$layers)), ends, plan, ...)
  }
  region <- placed[["region"]]
  if (is.null(plan$split)) {
    edges <- lay(score, region, rows$counts)
  } else {
    parts <- split_rows(rows, plan$split)
    edges <- lay(
      score[parts$first],
      region[parts$first],
      rows$counts[parts$first]
    )
    rows <- slice_rows(rows, parts$second)
    score <- score[parts$second]
    region <- region[parts$second]
  }
  list(
    layers = placed$layers,
    edges = edges,
    probabilities = probabilities,
    rows = rows,
    score = score,
    region = region
  )
}

# The count of such a table's labels was not made by region.
lists_groups_itself <- function(rows) {
  rows$counted && !is_plain(rows$columns) && length(rows$layers) == 1
}

place_in_bins <- function(rows, fit) {
  score <- read_scores(rows, fit$columns$estimate)
  list(
    layers = fit$layers,
    edges = fit$edges,
    probabilities = fit$probabilities && are_probabilities(score),
    rows = rows,
    score = score,
    region = if (!lists_groups_itself(rows)) bin_region(fit$layers, rows)
  )
}

bin_region <- function(layers, rows) {
  if (!is_everywhere(layers)) first_region(layers, rows)
}

bin_metrics <- function() {
  list(
    rate = metric_named("prevalence"),
    score = mean_metric("score", "score", c(-Inf, Inf))
  )
}

#' @param laid A list from [lay_bins()].
#' @return A list: the rows, events and sum of scores in the `slots`; the
#'   `bins`, from [slot_bins()]; and their `tallies` of the `rate` and of the
#'   `score`.
#' @noRd
count_bins <- function(laid, fixed, earlier) {
  rows <- laid$rows
  if (fixed) {
    check_spanned(laid$score, laid$edges, rows)
  }
  if (rows$counted && !is_plain(rows$columns)) {
    return(add_earlier_bins(query_bins(laid), earlier))
  }
  size <- 2L * nrow(laid$edges)
  slot <- score_slots(laid$edges, laid$score, laid$region)
  roles <- row_roles(rows)
  sums <- rows[["score_sum"]] %||%
    if (is.null(rows$counts)) laid$score else laid$score * rows$counts
  slots <- vctrs::data_frame(
    !!!tally_events(slot, size, roles$event, rows$counts),
    score = cpp_tally_codes(slot, size, sums)
  )
  bins <- slot_bins(laid$edges, slots$n)
  tallies <- if (!is_plain(rows$columns)) {
    lapply(bin_metrics(), function(metric) {
      tally_metric(rows, roles, bins$bin[slot], length(bins$from), metric)
    })
  }
  add_earlier_bins(list(slots = slots, bins = bins, tallies = tallies), earlier)
}

query_bins <- function(laid) {
  rows <- laid$rows
  breaks <- unique(laid$edges$value)
  size <- length(breaks) - 1L
  score <- sql_mend_score(sql_column(rows$columns$estimate, rows$db), rows$db)
  inner <- sql_values(breaks[-c(1, size + 1)], rows$db)
  split <- list(
    sql = sql_search(paste(score, "<=", inner, recycle0 = TRUE), seq_len(size)),
    size = size
  )
  tallies <- stack_counts(lapply(laid$layers, function(layer) {
    query_layer(rows, layer, bin_metrics(), split)
  }))$tallies
  bins <- slot_bins(laid$edges, numeric(2 * nrow(laid$edges)))
  # A bin's first slot stands for all of them.
  first <- match(seq_along(bins$from), bins$bin)
  in_slots <- function(x) replace(numeric(length(bins$bin)), first, x)
  slots <- vctrs::data_frame(
    n = in_slots(tallies$rate$n),
    events = in_slots(tallies$rate$total),
    score = in_slots(tallies$score$total)
  )
  list(slots = slots, bins = bins, tallies = tallies)
}

add_earlier_bins <- function(counted, earlier) {
  if (!is.null(counted$tallies)) {
    counted$tallies$score <- pooled_tally(counted$tallies$score)
  }
  if (!is.null(earlier)) {
    for (name in names(counted$slots)) {
      counted$slots[[name]] <- counted$slots[[name]] +
        (earlier$tally[[name]] %||% NA)
    }
    if (!is.null(counted$tallies)) {
      counted$tallies <- Map(merge_tallies, counted$tallies, earlier$tallies)
    }
  }
  counted
}

# Only the mean score is wanted, so its two sums will do.
pooled_tally <- function(tally) {
  entries <- tally$histogram
  sum_of <- function(part) {
    cpp_tally_codes(
      entries$cell,
      length(tally$n),
      entries[[part]] * entries$count
    )
  }
  new_tally(sum_of("den"), sum_of("num"), tally)
}

check_spanned <- function(score, edges, rows) {
  ends <- range(edges$value)
  if (min(score, Inf) < ends[[1]] || max(score, -Inf) > ends[[2]]) {
    refuse(
      "scores",
      c(
        "{.field {column}} is outside {.arg breaks}, {ends[1]} to
         {ends[2]}, {where}.",
        i = "Check its scale, or let the breaks run from {.code -Inf} to
             {.code Inf}."
      ),
      column = rows$columns$estimate,
      ends = ends,
      where = where_bad(score < ends[[1]] | score > ends[[2]], rows)
    )
  }
}
