#' Learn label sets from a hypothesis class
#'
#' Fits the best classifier of a class, and certifies its error in each region
#' with no held-out rows. With many unlabelled rows
#' and a class known to fit well, it can certify regions that hold hardly any
#' labelled row.
#'
#' @details
#' * `"baseline"` bounds the error of every hypothesis at once, from
#'   a region's own labelled rows.
#' * `"decisiveness"` trusts a region where all the hypotheses that
#'   fit the labels about as well as the best agree. It needs `unlabelled` and
#'   `approx_error`. The guarantee rests on `approx_error`: labels can refute
#'   it, which gives a warning and no certificate, but never confirm it.
#'   For halfspaces the fit may not be the best, so too many errors stop the
#'   certificate without refuting anything.
#' * `"conformal"` fits on a random share `split` of the rows and
#'   judges on the rest. Its promise holds only on average.
#'
#' `bound = "thesis"` gives the bounds as Ananthakrishnan published them. They
#' are much looser, need `unlabelled` for the baseline too, and take the list of
#' groups as fixed beforehand.
#'
#' The list of regions may not depend on the unlabelled rows. Where those rows
#' enter the bound, [regions_by()] lists every combination of the levels of its
#' factors and of the other values among the labelled rows. Use factors for
#' groups that may hold no labelled row.
#'
#' See `vignette("thesis")`, and `vignette("guarantees")` for the proofs.
#'
#' @inheritParams certify_regions
#' @param data A data frame of labelled rows. Its groups, if any, are the
#'   regions.
#' @param formula A formula, `truth ~ features`. The features are numbers,
#'   logicals or dates, and may be transformed one row at a time, as in
#'   `log(x)`.
#' @param hypotheses A class, such as [class_stumps()].
#' @param method A string: `"baseline"`, `"decisiveness"` or `"conformal"`.
#' @param unlabelled A data frame of further rows from the same population,
#'   independent of `data`. It needs no truth.
#' @param approx_error A number from 0 to 1: an upper bound, known beforehand,
#'   on the error of the best hypothesis of the class in the whole population.
#'   Only `"decisiveness"` uses it.
#' @param bound A string: `"sharp"` or `"thesis"`.
#' @param constant A positive number: the constant that the published bounds
#'   leave unstated, for `bound = "thesis"`. It makes the guarantee
#'   `as printed`. With `NULL` a proved bound takes its place.
#' @param event The label that is the event. Only intervals and thresholds of
#'   one direction need it; by default it is `TRUE` or 1.
#' @param split A number between 0 and 1: the share of rows that `"conformal"`
#'   fits on.
#' @param budget A positive number: about how many arithmetic operations the
#'   search for disagreement may take. Past it the bound is looser but still
#'   valid, and a warning says so.
#' @return A fit of class `vouch_class_fit`, which is a `vouch_region_fit`.
#'   `tidy()` has the columns of [certify_regions()], where `n`, `errors` and
#'   `error` are of the labelled rows, and these in place of `metric`:
#'
#'   * `bound`, as you chose it.
#'   * `n_unlabelled`, `mass` and `mass_lower`: the region's unlabelled rows,
#'     their share, and the lower bound on it that was used.
#'   * `disagreement`: the most of those rows, as a share of them, on which a
#'     near-best hypothesis differs from the fitted one (`"sharp"`) or from
#'     another (`"thesis"`).
#'   * `decisiveness`: one minus the same count as a share of all unlabelled
#'     rows.
#'   * `part_error`, `part_labelled` and `part_unlabelled`, which sum to the
#'     upper bound before it is capped at 1. More rows do not lower the first;
#'     more labelled rows lower the second, and more unlabelled rows the third.
#'   * With two labels, the labelled rows' `events` and `flagged`.
#' @references
#' Ananthakrishnan, N. (2021). *Identifying Regions of Trusted Predictions*.
#' @examples
#' set.seed(1)
#' few <- data.frame(x = runif(100))
#' few$y <- few$x > 0.5
#' many <- data.frame(x = runif(20000))
#'
#' fit <- learn_label_sets(few, y ~ x, class_thresholds(),
#'   regions(edge = x <= 0.02, middle = abs(x - 0.5) < 0.02),
#'   method = "decisiveness", unlabelled = many, approx_error = 0.001
#' )
#' fit
#' predict(fit, data.frame(x = c(0.01, 0.5, 0.9)))
#' @export
learn_label_sets <- function(
  data,
  formula,
  hypotheses,
  regions = NULL,
  ...,
  alpha = 0.1,
  delta = 0.05,
  method = c("baseline", "decisiveness", "conformal"),
  unlabelled = NULL,
  approx_error = NULL,
  bound = c("sharp", "thesis"),
  constant = NULL,
  event = NULL,
  split = 0.5,
  budget = 5e10,
  na_rm = FALSE
) {
  local_call()
  check_no_dots(...)
  check_rate(alpha)
  check_delta(delta)
  check_rate(split)
  check_positive(budget)
  check_class(hypotheses)
  method <- check_choice(method, c("baseline", "decisiveness", "conformal"))
  bound <- check_choice(bound, c("sharp", "thesis"))
  check_class_settings(method, bound, unlabelled, approx_error, constant)
  frame <- check_data(data)
  model <- read_formula(formula, frame)
  check_feature_count(
    model$features,
    hypotheses$most_features,
    paste("The class of", hypotheses$title),
    "Use class_stumps() or class_halfspaces() for more."
  )
  if (hypotheses$name == "halfspaces" && length(model$features) > most_slopes) {
    refuse_size(
      length(model$features),
      most_slopes,
      "features for halfspaces",
      "Use fewer, or fit a model elsewhere and give it to certify_regions()."
    )
  }
  layers <- freeze_regions(
    force_regions(regions),
    data,
    frame,
    names(model$response$types)
  )
  source <- read_formula_rows(
    frame,
    model,
    na_rm,
    layer_columns(layers),
    cautions = check_fresh_rows(layers, frame)
  )
  labels <- class_labels(source, model, hypotheses, event)
  choices <- list(
    features = model$features,
    hypotheses = unclass(hypotheses),
    codes = core_codes(labels, hypotheses),
    layers = list_regions(layers, source, uses_unlabelled(method, bound)),
    threshold = NA_real_,
    metric = "error",
    alpha = alpha,
    delta = delta,
    method = method,
    bound = bound,
    guarantee = class_guarantee(method, constant),
    approx_error = if (method == "decisiveness") approx_error else NA_real_,
    constant = constant %||% NA_real_
  )
  parts <- if (method == "conformal") split_rows(source, split)
  class_fit(source, labels, parts, choices, unlabelled, na_rm, budget)
}

#' @param parts The rows to fit on and to judge on; `NULL` if both are all.
#' @param choices A list of the settings.
#' @noRd
class_fit <- function(
  source,
  labels,
  parts,
  choices,
  unlabelled,
  na_rm,
  budget
) {
  part <- function(name) {
    if (is.null(parts)) source else slice_source(source, parts[[name]])
  }
  task <- c(choices, source[c("columns", "n")], list(labels = labels))
  sample <- class_sample(task, part("first"))
  pool <- read_unlabelled(unlabelled, task, na_rm)
  if (uses_unlabelled(choices$method, choices$bound)) {
    check_apart(sample$x, pool$x)
  }
  learnt <- learn_hypothesis(task, sample)
  learnt$n_unlabelled <- if (is.null(pool)) 0 else pool$source$n
  task <- c(task, learnt, list(n_dropped = source$dropped$n))
  certified <- certify_hypothesis(task, sample, part("second"), pool, budget)
  missed <- hypothesis_labels(task, source) !=
    label_codes(source, source$columns$truth, labels)
  new_fit(
    c("vouch_class_fit", "vouch_region_fit"),
    source,
    label_outcome(
      source,
      source$columns,
      labels,
      values = list(missed = missed)
    ),
    n_dropped = sum(source$dropped$n, pool$source$dropped$n),
    !!!choices,
    !!!learnt,
    table = certified$table,
    !!!certified[names(certified) != "table"],
    picture = class_picture(task, sample, pool, budget)
  )
}

learn_hypothesis <- function(task, sample) {
  name <- task$hypotheses$name
  hypothesis <- with_progress("Fitting", function(progress) {
    cpp_class_fit(name, sample$x, sample$y, progress)
  })
  errors <- sum(cpp_class_predict(name, hypothesis, sample$x) != sample$y)
  list(
    hypothesis = hypothesis,
    n_fitted = length(sample$y),
    errors = errors,
    allowance = error_allowance(task, errors)
  )
}

#' @param task A list of the settings and of what was learnt.
#' @param judged The labelled rows that the table counts.
#' @param pool The unlabelled rows, or `NULL`.
#' @noRd
certify_hypothesis <- function(task, sample, judged, pool, budget) {
  outcome <- coded_outcome(
    task$columns,
    task$labels,
    label_codes(judged, task$columns$truth, task$labels),
    hypothesis_labels(task, judged)
  )
  totals <- tally_regions(judged, outcome, task$layers, list())$totals
  counts <- list(total = totals$wrong, n = totals$rows)
  spread <- tally_unlabelled(task, sample, pool, budget)
  bounds <- bound_hypothesis(task, counts, spread, judged$n)
  table <- region_table(
    task$layers,
    bounds = bounds,
    choices = task,
    bound = task$bound,
    !!!bound_parts(task, bounds, spread),
    later = total_columns(totals, task$labels)
  )
  shared <- pool$source %||% judged
  answered <- rows_answered(
    rank_regions(table$status, 1, table$error_upper),
    task$layers,
    shared,
    if (is.null(pool)) counts$n else spread$inside
  )
  list(
    table = table,
    n_share = shared$n,
    share_trusted = answered / shared$n,
    no_skill = has_no_skill(totals, task$labels, metrics_named("error"))
  )
}

class_guarantee <- function(method, constant) {
  if (method == "conformal") {
    return("on average")
  }
  if (is.null(constant)) "finite-sample" else "as printed"
}

check_class_settings <- function(
  method,
  bound,
  unlabelled,
  approx_error,
  constant
) {
  if (uses_unlabelled(method, bound) && is.null(unlabelled)) {
    refuse(
      "argument",
      c(
        "This method needs {.arg unlabelled}, to measure each region's mass.",
        i = "Give further rows without labels, or use the sharp baseline."
      )
    )
  }
  if (method == "decisiveness" && is.null(approx_error)) {
    refuse(
      "argument",
      c(
        "Decisiveness needs {.arg approx_error}: a bound, known beforehand, on
       the error of the best hypothesis of the class.",
        i = "If you know none, use {.code method = \"baseline\"}."
      )
    )
  }
  if (!is.null(approx_error)) {
    check_rate(approx_error, closed = TRUE)
  }
  if (!is.null(constant)) {
    check_positive(constant)
    if (bound != "thesis") {
      refuse("argument", "{.arg constant} needs {.code bound = \"thesis\"}.")
    }
  }
}

list_regions <- function(layers, source, every_level) {
  if (every_level) {
    layers <- lapply(layers, utils::modifyList, list(drop = FALSE))
  }
  list_layers(layers, source)
}

# The fit takes time in the cube of this, and the bound is of no use long
# before.
most_slopes <- 500

#' Keep what the plot needs, so that the fit need not keep the rows
#'
#' @return For one or two numeric features, a list: their ranges as `limits`,
#'   the grid's `size`, and the runs of its `contested` points.
#' @noRd
class_picture <- function(task, sample, pool, budget) {
  if (length(sample$x) > 2 || task$hypotheses$name == "finite") {
    return(NULL)
  }
  ranges <- lapply(rlang::set_names(names(sample$x)), function(name) {
    pooled <- if (length(pool$x[[name]]) > 0) cpp_range(pool$x[[name]])
    range(sample$x[[name]], pooled)
  })
  picture <- list(limits = ranges, size = c(1000, 70)[[length(ranges)]])
  if (!is.na(task$allowance)) {
    picture$contested <- unclass(rle(cpp_class_contested(
      task$hypotheses$name,
      task$hypothesis,
      sample$x,
      sample$y,
      task$allowance,
      feature_grid(ranges, picture$size),
      budget / 10
    )))
  }
  picture
}
