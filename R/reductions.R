#' Between estimates, intervals and densities
#'
#' Turn one kind of knowledge of a probability into another.
#'
#' * `intervals_from_estimate()`: if an estimate is on average within
#'   `error` of the true probability, then `error / alpha` on either side of it
#'   holds the truth on all but a share `alpha` of the population.
#' * `estimate_from_intervals()`: if intervals miss on a share
#'   `alpha`, and are wider than `gamma` on a share `beta`, their midpoint is on
#'   average within `alpha + beta / 2 + gamma / 2` of the truth.
#' * `estimate_from_densities()`: fits a Gaussian to each label's
#'   features, with one covariance, and applies Bayes's rule. Its mean error is
#'   at most the L1 distance of that joint distribution from the true one, which
#'   is small only if the labels really are Gaussian.
#'
#' @inheritParams learn_lipschitz
#' @param data A data frame.
#' @param estimate The column of estimated probabilities.
#' @param error A number from 0 to 1: a known bound on the estimate's p-concepts
#'   error, its mean distance from the true probability.
#' @param alpha A number between 0 and 1: the share of the population that the
#'   intervals may miss.
#' @param lower,upper The columns of limits.
#' @param new_data A data frame of the rows to estimate at.
#' @return `data`, or `new_data`, as a tibble with `.pred`. From
#'   `intervals_from_estimate()` it also has `.pred_lower` and `.pred_upper`.
#' @references
#' Ananthakrishnan, N. (2021). *Identifying Regions of Trusted Predictions*.
#' @examples
#' set.seed(1)
#' estimate_from_densities(sim_gaussians(500), y ~ x, sim_gaussians(2000)) |>
#'   intervals_from_estimate(error = 0.02, alpha = 0.2) |>
#'   estimate_from_intervals() |>
#'   assess_coverage(y, true_prob = p)
#' @name reductions
NULL

#' @rdname reductions
#' @export
intervals_from_estimate <- function(
  data,
  estimate = ".pred",
  ...,
  error,
  alpha = 0.1
) {
  local_call()
  check_no_dots(...)
  if (missing(error)) {
    refuse(
      "argument",
      "{.arg error} is absent: give a bound on the estimate's mean error."
    )
  }
  check_rate(error, closed = TRUE)
  check_rate(alpha)
  frame <- check_data(data)
  estimate <- read_probabilities(
    new_source(frame),
    pick_column(rlang::enquo(estimate), frame, "estimate")
  )
  add_columns(
    frame,
    interval_columns(list(
      estimate = estimate,
      lower = pmax(0, estimate - error / alpha, na.rm = TRUE)[seq_along(
        estimate
      )],
      upper = pmin(1, estimate + error / alpha, na.rm = TRUE)[seq_along(
        estimate
      )]
    ))
  )
}

#' @rdname reductions
#' @export
estimate_from_intervals <- function(
  data,
  lower = ".pred_lower",
  upper = ".pred_upper",
  ...
) {
  local_call()
  check_no_dots(...)
  frame <- check_data(data)
  limits <- read_limit_columns(
    new_source(frame),
    list(
      lower = pick_column(rlang::enquo(lower), frame, "lower"),
      upper = pick_column(rlang::enquo(upper), frame, "upper")
    )
  )
  add_columns(frame, list(.pred = (limits$lower + limits$upper) / 2))
}

#' @rdname reductions
#' @export
estimate_from_densities <- function(
  data,
  formula,
  new_data = data,
  ...,
  event = NULL,
  na_rm = FALSE
) {
  local_call()
  check_no_dots(...)
  sample <- read_binary_sample(data, formula, event, na_rm)
  features <- sample$model$features
  source <- new_data_source(new_data)
  points <- do.call(
    cbind,
    curve_features(with_terms(source, features), features, FALSE)
  )
  add_columns(
    rows_of(source),
    list(
      .pred = gaussian_probability(
        do.call(cbind, sample$x),
        sample$event,
        points
      )
    )
  )
}

gaussian_probability <- function(x, event, points) {
  if (all(event) || !any(event)) {
    return(ifelse(stats::complete.cases(points), mean(event), NA_real_))
  }
  means <- rowsum(x, event) / c(sum(!event), sum(event))
  within <- x - means[event + 1, , drop = FALSE]
  if (qr(within)$rank < ncol(x)) {
    refuse(
      "features",
      c(
        "Within the labels, a feature is constant or follows from the others.",
        i = "Give more rows, or fewer features."
      )
    )
  }
  slopes <- chol2inv(chol(crossprod(within) / nrow(x))) %*%
    (means[2, ] - means[1, ])
  odds <- as.vector(sweep(points, 2, colMeans(means)) %*% slopes)
  stats::plogis(odds + stats::qlogis(mean(event)))
}
