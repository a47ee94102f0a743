#' Calibrate scores, with a guarantee
#'
#' Sorts any model's scores into bins, and gives each bin's rate of events with
#' an interval. The intervals hold together, whatever the model and the data
#' (Gupta, Podkopaev and Ramdas). Each is for its bin's average, not for one
#' person.
#'
#' @section Bins:
#' * By default each region's bins hold about equal numbers of rows, with no
#'   split. A lone row on an edge is left out, and a score tied at an edge is a
#'   bin of its own. A new score on a lone edge gets the estimate of the bin
#'   above and the interval 0 to 1, since nothing is proved there.
#' * With `split`, a random share of the rows sets the edges and the rest are
#'   counted. This covers every score, so prefer it for discrete scores with
#'   many values.
#' * `breaks` fixes the edges. Bins are closed on the right, and the first holds
#'   its left end too.
#'
#' @section Verdicts:
#' Where every score lies in 0 to 1, each bin gets a verdict on the original
#' scores. It is `calibrated` if its true rate is within `tolerance` of every
#' score that the bin spans, `miscalibrated` if it is further than that from all
#' of them, and else `undecided`. So a bin wider than twice the tolerance is
#' never called calibrated.
#'
#' @inheritParams certify_regions
#' @param estimate The column of scores, on any scale; higher need not mean more
#'   likely.
#' @param regions A set from [regions()] or [regions_by()] that do not overlap.
#'   `NULL` is the whole domain, or the groups of `data`.
#' @param bins A whole number of bins for each region. By default it is the cube
#'   root of the region's rows, up to 100. It is never more than half the rows.
#' @param breaks A rising numeric vector of edges that spans every score, chosen
#'   without looking at these rows.
#' @param split `NULL`, or a number between 0 and 1: the share of rows that sets
#'   the edges.
#' @param bound A string: `"exact"` binomial limits, or the wider `"bernstein"`
#'   bound of the poster's Theorem 4.
#' @param tolerance A number between 0 and 1: how far a score may be from its
#'   true rate and still be called calibrated.
#' @return A fit of class `vouch_bin_fit`; see [vouch_fit] and
#'   [predict.vouch_probability_fit()]. `tidy()` has a row for each bin:
#'
#'   * `region`, and each `regions_by()` variable.
#'   * `bin`, a label that shows which ends are closed; `from` and `to`.
#'   * `n`, `events`, the calibrated `estimate`, `lower` and `upper`.
#'   * `delta`, `method`, `guarantee`, `verdict` and `tolerance`.
#'
#'   In `glance()`, `epsilon` is the furthest that any estimate may be from its
#'   true rate (Corollary 3, mended), and `mean_width` is over the rows.
#'   `n_on_edge`, `n_outside` and `n_split` count the rows in no bin: on a lone
#'   edge, in no region, or spent on edges.
#' @examples
#' set.seed(1)
#' scored <- data.frame(score = runif(5000))
#' scored$event <- runif(5000) < scored$score^2
#'
#' fit <- calibrate_bins(scored, event, score, bins = 8)
#' fit
#' predict(fit, data.frame(score = c(0.2, 0.9)))
#' @export
calibrate_bins <- function(
  data,
  truth,
  estimate,
  regions = NULL,
  ...,
  delta = 0.05,
  bins = NULL,
  breaks = NULL,
  split = NULL,
  bound = c("exact", "bernstein"),
  tolerance = 0.05,
  event = NULL,
  counts = NULL,
  na_rm = FALSE
) {
  check_no_dots(...)
  bound <- check_choice(bound, c("exact", "bernstein"))
  plan <- plan_binning(bins, breaks, split, delta, tolerance)
  frame <- check_data(data, lazy = TRUE)
  columns <- pick_holdout(
    frame,
    rlang::enquo(truth),
    rlang::enquo(estimate),
    rlang::enquo(counts)
  )
  layers <- freeze_regions(regions, data, frame, columns$truth)
  if (!is.null(split) && (is_lazy(data) || !is.null(columns$counts))) {
    refuse(
      "needs_rows",
      c(
        "{.arg split} needs one row a case in memory, not counts or a
         database table.",
        i = "Leave it out, or give {.arg breaks}."
      )
    )
  }
  rows <- read_holdout(data, frame, columns, layers, na_rm, plan)
  with_bin_table(count_bins(rows, columns, layers, plan, event, bound)$fit)
}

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

check_bin_count <- function(count) {
  if (count > most_regions) refuse_size(count, most_regions, "bins")
}

#' Lay the bins and count the rows in them
#'
#' @param plan A list from [plan_binning()].
#' @return A list: the `fit`, so far without its table; and each counted row's
#'   `slot` and `event`.
#' @noRd
count_bins <- function(
  rows,
  columns,
  layers,
  plan,
  event,
  method,
  guarantee = "finite-sample"
) {
  labels <- two_labels(rows, columns$truth, event, columns$estimate)
  placed <- if (is_whole_domain(layers)) {
    list(layers = list(c(layers[[1]], list(names = names(layers[[1]]$terms)))))
  } else {
    assign_disjoint(layers, rows, "Calibration")
  }
  score <- read_numbers(rows, columns$estimate)
  fit <- new_fit(
    c("vouch_bin_fit", "vouch_probability_fit"),
    rows,
    labels,
    columns = columns,
    layers = placed$layers,
    delta = plan$delta,
    tolerance = plan$tolerance,
    method = method,
    guarantee = guarantee,
    probabilities = are_probabilities(score),
    fixed = !is.null(plan$breaks),
    n_split = 0
  )
  region <- placed$region
  if (is.null(plan$split)) {
    fit$edges <- lay_edges(fit, plan, score, region, rows$counts)
  } else {
    parts <- split_rows(length(score), plan$split)
    fit$edges <- lay_edges(fit, plan, score[parts$first], region[parts$first])
    fit$n_split <- length(parts$first) + 0
    rows <- slice_rows(rows, parts$second)
    region <- region[parts$second]
  }
  count_slots(fit, rows, region)
}

are_probabilities <- function(score) {
  min(score, 0) == 0 && max(score, 1) == 1
}

count_slots <- function(fit, rows, region) {
  score <- read_numbers(rows, fit$columns$estimate)
  if (fit$fixed) {
    check_spanned(score, fit, rows)
  }
  slot <- score_slots(fit, score, region)
  event <- label_codes(rows, fit$columns$truth, fit$labels) == fit$labels$event
  tally <- vctrs::new_data_frame(
    tally_events(slot, 2 * nrow(fit$edges), event, rows$counts)
  )
  fit$tally <- if (is.null(fit$tally)) tally else fit$tally + tally
  fit$probabilities <- fit$probabilities && are_probabilities(score)
  list(fit = fit, slot = slot, event = event)
}

check_spanned <- function(score, fit, rows) {
  ends <- range(fit$edges$value)
  if (min(score, Inf) < ends[[1]] || max(score, -Inf) > ends[[2]]) {
    refuse(
      "scores",
      c(
        "{.field {column}} is outside {.arg breaks}, {ends[1]} to
         {ends[2]}, {where}.",
        i = "Check its scale, or let the breaks run from {.code -Inf} to
             {.code Inf}."
      ),
      column = fit$columns$estimate,
      ends = ends,
      where = where_bad(score < ends[[1]] | score > ends[[2]], rows)
    )
  }
}
