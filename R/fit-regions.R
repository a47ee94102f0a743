status_levels <- c(
  "trusted",
  "undecided",
  "untrusted",
  "outside",
  "below cutoff",
  "missing"
)

region_kind <- function(..., fields = list()) {
  utils::modifyList(
    list(
      fields = c(
        fields,
        alpha = is_number,
        share_trusted = is_number,
        threshold = is_number,
        metric = is.character,
        layers = is_whole_layers
      ),
      agrees = regions_agree,
      describe = describe_regions,
      display = display_regions,
      headline = region_headline,
      answers = given_answers,
      place = function(fit, rows, rank) leading_region(fit$layers, rows, rank)
    ),
    list(...)
  )
}

new_factor <- function(codes, levels) {
  attributes(codes) <- list(levels = levels, class = "factor")
  codes
}

status_from_bounds <- function(lower, upper, alpha) {
  ifelse(
    upper <= alpha,
    "trusted",
    ifelse(lower > alpha, "untrusted", "undecided")
  )
}

rate_of <- function(k, n) {
  ifelse(n > 0, k / n, NA_real_)
}

#' Give a fit its table of regions
#'
#' @param fit A `vouch_region_fit` with `layers`, `alpha` and so on.
#' @param bounds A list of vectors with a value for each region and metric: `n`,
#'   `errors`, `lower`, `upper`, and optionally `error`, `status`, `n_needed`.
#' @param ... The method's own columns.
#' @noRd
with_region_table <- function(fit, bounds, ...) {
  status <- bounds[["status"]] %||%
    status_from_bounds(bounds$lower, bounds$upper, fit$alpha)
  table <- vctrs::df_list(
    n = bounds[["n"]],
    errors = bounds$errors,
    error = bounds[["error"]] %||% rate_of(bounds$errors, bounds[["n"]]),
    error_lower = bounds$lower,
    error_upper = bounds$upper,
    status = factor(status, status_levels[1:3]),
    n_needed = bounds[["n_needed"]] %||% NA_real_,
    alpha = fit$alpha,
    delta = fit$delta,
    method = fit$method,
    guarantee = fit$guarantee,
    ...,
    .size = length(bounds[["n"]])
  )
  region <- rep(seq_along(region_names(fit$layers)), each = length(fit$metric))
  fit$table <- with_region_columns(table, fit$layers, region)
  fit
}

#' @return A list with a value for each region: its worst `status` over the
#'   metrics, as a code; its `cutoff`, if any; and its `rank`, highest for the
#'   worst status and then the highest bound.
#' @noRd
region_verdicts <- function(fit) {
  worst <- function(x) {
    by_metric <- split(x, rep_len(seq_along(fit$metric), length(x)))
    Reduce(pmax, by_metric) %||% x
  }
  status <- worst(as.integer(fit$table$status))
  cutoff <- if (inherits(fit, "vouch_cutoff_fit")) fit$table$cutoff
  sorted <- order(
    status,
    worst(fit$table$error_upper),
    cutoff %||% status,
    -seq_along(status)
  )
  list(status = status, cutoff = cutoff, rank = order(sorted))
}

#' @param sizes Each region's rows.
#' @param ... Passed to [leading_region()].
#' @return The share of `rows` that lie in trusted regions and in no other.
#' @noRd
share_trusted <- function(fit, rows, sizes, ...) {
  verdicts <- region_verdicts(fit)
  if (length(fit$layers) > 1) {
    region <- leading_region(fit$layers, rows, verdicts$rank, ...)
    sizes <- cpp_tally_codes(region, length(verdicts$status), rows$counts)
  }
  sum(sizes[verdicts$status == 1]) / row_total(rows)
}

regions_agree <- function(fit) {
  table <- fit$table
  proved <- table$error_upper[table$status == "trusted"] <= fit$alpha
  identical(
    table$region,
    rep(region_names(fit$layers), each = length(fit$metric))
  ) &&
    identical(levels(table$status), status_levels[1:3]) &&
    !anyNA(table$status) &&
    is.double(table[["error_upper"]]) &&
    all(proved, na.rm = TRUE)
}

region_headline <- function(fit) {
  counts <- tabulate(region_verdicts(fit)$status, 3)
  list(
    n_regions = sum(counts),
    n_trusted = counts[[1]],
    n_undecided = counts[[2]],
    n_untrusted = counts[[3]],
    share_trusted = fit$share_trusted,
    alpha = fit$alpha
  )
}

#' Predict with a fit
#'
#' A row gets the model's label only where every region that holds it is
#' trusted. Elsewhere the fit abstains, and `.status` says why. Rows keep their
#' number and their order, and one row alone gives what it gives in a batch.
#'
#' @param object,x A fit.
#' @param new_data A data frame with the columns that the fit uses; it needs no
#'   truth. `augment()` also takes a dbplyr table, and then returns one, with
#'   text in place of factors.
#' @param ... Not used by `predict()`; `augment()` passes them on to it.
#' @return A tibble. Label sets have these factors:
#'
#'   * `.pred_class`: the label, or `NA` where the fit abstains.
#'   * `.pred_set`: that one label, as `{yes}`, or all of them, as `{no, yes}`.
#'   * `.status`: `trusted`, `undecided`, `untrusted`, `outside`,
#'     `below cutoff` or `missing`.
#'   * `.region`: the row's region; under overlap, the one with the worst status
#'     and then the highest bound.
#'
#'   `augment()` adds the columns to `new_data`, in place of any with the same
#'   names. If that would replace the model's own `.pred_class` or `.pred`, it
#'   is kept as `.pred_class_model` or `.pred_model`.
#' @examples
#' cars <- data.frame(manual = mtcars$am, guess = mtcars$wt < 3, vs = mtcars$vs)
#' fit <- certify_regions(cars, manual, guess, regions_by(vs), alpha = 0.35)
#' predict(fit, data.frame(guess = c(TRUE, TRUE, NA, TRUE), vs = c(0, 1, 1, 7)))
#' augment(fit, head(cars))
#' @export
predict.vouch_region_fit <- function(object, new_data, ...) {
  check_no_dots(...)
  predict_labels(check_fit(object), new_data_rows(new_data))
}

predict_labels <- function(fit, rows) {
  verdicts <- region_verdicts(fit)
  model <- kind_of(fit)$answers(fit, rows)
  label_sets(
    fit$labels,
    model$labels,
    kind_of(fit)$place(fit, rows, verdicts$rank),
    region_names(fit$layers),
    verdicts$status,
    model$confidence,
    verdicts$cutoff
  )
}


given_answers <- function(fit, rows) {
  list(labels = predicted_codes(rows, fit$columns$estimate, fit))
}

set_levels <- function(labels) {
  paste0("{", c(labels$levels, toString(labels$levels)), "}")
}

label_sets <- function(
  labels,
  predicted,
  region,
  names,
  status,
  confidence = NULL,
  cutoff = NULL
) {
  answers <- cpp_answer_rows(
    region,
    status,
    predicted,
    length(labels$levels),
    confidence,
    cutoff
  )
  tibble::new_tibble(
    list(
      .pred_class = new_factor(answers$label, labels$levels),
      .pred_set = new_factor(answers$set, set_levels(labels)),
      .status = new_factor(answers$status, status_levels),
      .region = new_factor(region, names)
    ),
    nrow = length(region)
  )
}
