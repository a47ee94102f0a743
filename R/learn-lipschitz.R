#' Intervals for a smooth probability
#'
#' Gives an interval for P(event | x) that holds at every point at once, if the
#' probability changes no faster than `lambda`.
#'
#' @details
#' * `"multiscale"` bounds the mean probability in boxes of many sizes, and
#'   gives each point the tightest limits that any box implies. It has no cell
#'   size to choose, and holds outside the range of the data too.
#' * `"grid"` gives exact limits in each occupied cell of a grid, widened by
#'   `lambda` times the cell's diameter.
#' * `"thesis"` is Ananthakrishnan's grid, by Hoeffding's bound. It is far
#'   wider.
#'
#' The last two give 0 to 1 in an empty cell and outside their domain. Intervals
#' widen quickly with the number of features; past three or four, give a model's
#' score to [learn_monotone()] or [calibrate_bins()].
#'
#' @section Choosing lambda:
#' The guarantee rests on `lambda`, and data can refute a constant but never
#' confirm one: a narrow spike between the rows leaves no trace. So take it from
#' knowledge of the subject, before you look at the labels. If the risk cannot
#' rise by more than 0.04 in a year of age, `lambda` is 0.04. A logistic curve
#' with slope `b` has the constant `b / 4`. Too large a value only widens the
#' intervals.
#'
#' When the labels refute `lambda`, every interval is 0 to 1, and a warning
#' gives the least constant that they allow. The true one may be much larger.
#'
#' @inheritParams learn_label_sets
#' @param data A data frame of labelled rows.
#' @param lambda One positive number, for the Euclidean distance in the
#'   features' own units. Or one number for each feature, by name or in order,
#'   which means `|p(x) - p(z)| <= sum(lambda * abs(x - z))`.
#' @param method A string: `"multiscale"`, `"grid"` or `"thesis"`.
#' @param cells For the grid methods, a whole number of cells along each
#'   feature, or one number for each; at most 1e8 in all. By default `"thesis"`
#'   grows with the rows' eighth root, and
#'   `"grid"` balances the noise against the cell's size.
#' @param limits For the grid methods, the domain: a pair of numbers, or a list
#'   with a pair for each feature. By default it is 0 to 1 for `"thesis"`, and
#'   the range of the data for `"grid"`.
#' @param event The label that is the event; by default `TRUE` or 1.
#' @return A fit of class `vouch_lipschitz_fit`; see [vouch_fit] and
#'   [predict.vouch_probability_fit()]. `tidy()` has a row for each occupied
#'   cell, or each box that is of use, with these columns:
#'
#'   * `<feature>_from` and `<feature>_to`, its edges.
#'   * `n`, `events` and their ratio `estimate`.
#'   * `lower` and `upper`, which hold at every point in it. Where boxes
#'     overlap, `predict()` is tighter.
#'   * `delta`, `method` and `guarantee`.
#'   * `mean_lower` and `mean_upper`, which hold for its mean probability.
#'
#'   `glance()` has the `mean_width` at the rows of `data`, and `refuted`.
#' @references
#' Ananthakrishnan, N. (2021). *Identifying Regions of Trusted Predictions*.
#' @examples
#' set.seed(1)
#' people <- data.frame(age = runif(5000, 20, 90))
#' people$died <- runif(5000) < plogis((people$age - 70) / 8)
#'
#' fit <- learn_lipschitz(people, died ~ age, lambda = 1 / 32)
#' fit
#' predict(fit, data.frame(age = c(30, 70)))
#' @export
learn_lipschitz <- function(
  data,
  formula,
  lambda,
  ...,
  delta = 0.05,
  method = c("multiscale", "grid", "thesis"),
  cells = NULL,
  limits = NULL,
  event = NULL,
  na_rm = FALSE
) {
  local_call()
  check_no_dots(...)
  check_delta(delta)
  method <- check_choice(method, c("multiscale", "grid", "thesis"))
  if (method == "multiscale" && !(is.null(cells) && is.null(limits))) {
    refuse(
      "argument",
      "{.arg cells} and {.arg limits} need {.code method = \"grid\"} or
       {.code \"thesis\"}."
    )
  }
  sample <- read_binary_sample(data, formula, event, na_rm)
  choices <- curve_choices(
    sample,
    delta,
    method,
    lambda = read_lambda(lambda, names(sample$x)),
    euclidean = length(lambda) == 1
  )
  grid <- if (method != "multiscale") lay_grid(choices, sample, cells, limits)
  groups <- with_progress("Bounding boxes", function(progress) {
    cpp_multiscale(
      sample$x,
      sample$event,
      choices$lambda,
      choices$euclidean,
      delta,
      thread_count(),
      progress
    )
  })
  found <- if (is.null(grid)) {
    list(
      boxes = groups[c("centre", "spread")],
      table = cell_table(
        choices,
        groups$from,
        groups$to,
        groups,
        groups$box,
        groups$mean
      )
    )
  } else {
    bound_cells(choices, grid, sample, fixed = !is.null(limits))
  }
  least <- if (groups$multiple > 1) groups$multiple * choices$lambda
  at_rows <- lipschitz_intervals(c(choices, found), sample$x)
  fit <- new_curve_fit(
    "vouch_lipschitz_fit",
    sample,
    choices,
    found$table,
    refutation = if (!is.null(least)) lambda_refutation(choices, least),
    mean_width = mean(at_rows$upper) - mean(at_rows$lower),
    boxes = found$boxes,
    grid = found$grid,
    least_lambda = least
  )
  check_informative(fit)
  fit
}

#' @export
is_intact.vouch_lipschitz_fit <- function(fit) {
  places <- if (fit$method == "multiscale") {
    fit$boxes$centre[[1]]
  } else {
    fit$grid$occupied
  }
  length(places) == nrow(fit$table) &&
    rlang::is_bool(fit$euclidean) &&
    length(fit$lambda) == length(fit$features) &&
    all(fit$lambda >= 0) &&
    NextMethod()
}

#' @export
curve_at.vouch_lipschitz_fit <- function(fit, x) {
  lipschitz_intervals(fit, x)
}

#' @export
curve_words.vouch_lipschitz_fit <- function(fit) {
  list(
    assumption = say(
      "it changes by at most {lambda_text(fit, digits = 15)}"
    ),
    refutation = if (fit$refuted) lambda_refutation(fit, fit$least_lambda)
  )
}

read_lambda <- function(lambda, features) {
  if (missing(lambda)) {
    refuse(
      "argument",
      c(
        "{.arg lambda} is absent: say how fast the probability can change.",
        i = "{.fn learn_monotone} needs no constant."
      )
    )
  }
  check_number(
    lambda,
    function(x) x >= 0 & any(x > 0),
    "positive, or 0 for some features",
    several = TRUE
  )
  as.double(for_each(lambda, features, "lambda"))
}

lambda_text <- function(fit, lambda = fit$lambda, digits = 4) {
  along <- names(fit$features)
  if (fit$euclidean && length(along) > 1) {
    along <- "Euclidean distance"
  }
  rates <- format_number(lambda[seq_along(along)], digits)
  join_words(paste(rates, "for each unit of", along))
}

lambda_refutation <- function(fit, least) {
  say(
    "The labels refute lambda. The least that they allow is
     {lambda_text(fit, least * 1.001)}, and the true one may be much larger."
  )
}

check_informative <- function(fit) {
  if (fit$mean_width > 0.95 && !fit$refuted) {
    caution(
      "uninformative",
      c(
        "The intervals are nearly all of 0 to 1: {rows} cannot pin down a
       probability in {d} dimension{?s} at this {.arg lambda}.",
        i = if (fit$method != "multiscale") "The multiscale method is tighter.",
        i = "Use fewer features, or give a model's score to {.fn learn_monotone}
           or {.fn calibrate_bins}."
      ),
      rows = count_of(fit$n, "row"),
      d = length(fit$features)
    )
  }
}

#' @param x A list of double vectors, one for each feature.
#' @return A list for [curve_at()].
#' @noRd
lipschitz_intervals <- function(fit, x) {
  if (fit$method != "multiscale") {
    cell <- grid_cells(fit$grid, x)
    return(c(
      intervals_at(fit$table, match(cell, fit$grid$occupied)),
      list(outside = is.na(cell))
    ))
  }
  envelope <- function(height, cap) {
    cpp_envelope(
      fit$boxes$centre,
      fit$boxes$spread,
      height,
      fit$lambda,
      fit$euclidean,
      x,
      cap,
      thread_count()
    )
  }
  list(
    lower = 0 - envelope(-fit$table$mean_lower, 0),
    upper = envelope(fit$table$mean_upper, 1)
  )
}
