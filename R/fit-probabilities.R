#' @return A list of vectors with a value for each row: `lower`, `upper`,
#'   `estimate`, and optionally the logical `missing` and `outside`, a `region`
#'   code among the names `regions`, and the `top` label that the event is of.
#' @noRd
row_intervals <- function(fit, source) {
  UseMethod("row_intervals")
}

#' @export
is_intact.vouch_probability_fit <- function(fit) {
  table <- fit$table
  all(
    vapply(table[c("estimate", "lower", "upper")], is.double, logical(1)),
    table$lower >= 0,
    table$lower <= table$upper,
    table$upper <= 1,
    length(fit$labels$levels) == 2,
    !is.na(fit$labels$event)
  )
}

#' @param table A list of `estimate`, `lower` and `upper`.
#' @param at An integer vector of places in it; `NA` where nothing is known.
#' @noRd
intervals_at <- function(table, at) {
  limits <- list(
    estimate = table$estimate[at],
    lower = table$lower[at],
    upper = table$upper[at]
  )
  if (anyNA(at)) {
    limits$lower[is.na(at)] <- 0
    limits$upper[is.na(at)] <- 1
  }
  limits
}

#' Predict a probability with its interval
#'
#' Rows keep their number and their order. Where a fit knows nothing, as for a
#' missing value or an unseen group, `.pred` is `NA` and the interval is 0 to 1.
#'
#' For [learn_lipschitz()] and [learn_monotone()] the interval is for the point
#' itself, so the label sets are valid point by point. For bins it is for the
#' bin's average, not for one person, and so are the label sets.
#'
#' @inheritParams predict.vouch_region_fit
#' @param object A fit from [learn_lipschitz()], [learn_monotone()],
#'   [calibrate_bins()], [calibrate_online()] or [calibrate_shift()].
#' @param ... Not used.
#' @param type A string: `"prob"`, `"set"` or `"class"`.
#' @param alpha A number between 0 and 1: the error that `"set"` tolerates.
#' @return A tibble.
#'
#'   * `"prob"`: `.pred`, `.pred_lower` and `.pred_upper`. For the multiscale
#'     method `.pred` is the interval's midpoint.
#'   * `"set"`: the columns of [predict.vouch_region_fit()]. The set is the
#'     event where the lower limit is at least `1 - alpha`, the other label
#'     where the upper limit is at most `alpha`, and else both. `.status` is
#'     `untrusted` where the interval shows that neither label would do.
#'   * `"class"`: `.pred_class`, the event where the interval's midpoint is
#'     above a half. It never abstains, and has no error bound of its own.
#'
#'   Bins of the top label give that label as `.pred_class`, and the chance that
#'   it is right.
#' @examples
#' set.seed(1)
#' doses <- data.frame(dose = runif(4000, -6, 6))
#' doses$cured <- runif(4000) < plogis(doses$dose)
#' fit <- learn_monotone(doses, cured ~ dose)
#'
#' new_doses <- data.frame(dose = c(-5, 0, 2, 5, NA))
#' predict(fit, new_doses)
#' predict(fit, new_doses, type = "set", alpha = 0.1)
#' @export
predict.vouch_probability_fit <- function(
  object,
  new_data,
  ...,
  type = c("prob", "set", "class"),
  alpha = 0.1
) {
  local_call()
  check_no_dots(...)
  check_rate(alpha)
  type <- check_choice(type, c("prob", "set", "class"))
  fit <- check_fit(object)
  shape_intervals(
    fit,
    row_intervals(fit, new_data_source(new_data, fit)),
    type,
    alpha
  )
}

shape_intervals <- function(fit, limits, type, alpha) {
  # A class is only a guess, so a void fit may still give it.
  if (is_void(fit) && type != "class") {
    limits$lower[] <- 0
    limits$upper[] <- 1
  }
  if (!is.null(limits$top)) {
    return(top_label_columns(limits, type, alpha))
  }
  switch(
    type,
    prob = interval_columns(limits),
    set = sets_from_intervals(fit$labels, limits, alpha),
    class = tibble::tibble(
      .pred_class = new_factor(
        midpoint_codes(fit$labels, limits),
        fit$labels$levels
      )
    )
  )
}

interval_columns <- function(limits) {
  tibble::new_tibble(list(
    .pred = limits$estimate,
    .pred_lower = limits$lower,
    .pred_upper = limits$upper
  ))
}

# The interval is of the chance that the top label is right.
top_label_columns <- function(limits, type, alpha) {
  if (type == "prob") {
    return(tibble::tibble(interval_columns(limits), .pred_class = limits$top))
  }
  if (type == "class") {
    return(tibble::tibble(.pred_class = limits$top))
  }
  status <- as.integer(status_within(limits, least = 1 - alpha))
  status[which(limits$outside %||% FALSE)] <- NA
  sets <- label_sets(
    list(levels = levels(limits$top)),
    as.integer(limits$top),
    status,
    status_levels[1:3],
    1:3
  )
  sets$.region <- new_factor(limits$region, limits$regions)
  sets
}

midpoint_codes <- function(labels, limits) {
  above <- limits$lower + limits$upper > 1
  above[which(limits$missing %||% FALSE)] <- NA
  c(3L - labels$event, labels$event)[above + 1L]
}

sets_from_intervals <- function(labels, limits, alpha) {
  status <- rep(2L, length(limits$lower))
  status[limits$lower > alpha & limits$upper < 1 - alpha] <- 3L
  status[limits$lower >= 1 - alpha | limits$upper <= alpha] <- 1L
  status[which(limits$outside %||% FALSE)] <- NA
  sets <- label_sets(
    labels,
    midpoint_codes(labels, limits),
    status,
    status_levels[1:3],
    1:3
  )
  sets$.region <- new_factor(
    limits[["region"]] %||% rep(1L, length(status)),
    limits[["regions"]] %||% "all"
  )
  sets
}
