#' Simulate rows whose true probability is known
#'
#' Each draws labelled rows along with their true probability, for
#' [assess_coverage()] and [measure_success()].
#'
#' * `sim_threshold()`: `x` is uniform on 0 to 1, and the label says whether it
#'   is above `threshold`, flipped at the rate `noise`.
#' * `sim_lipschitz()`: the features are uniform on the unit cube, and the
#'   probability is a logistic ramp along its diagonal with the steepest slope
#'   `lambda`.
#' * `sim_point()`: one point, with the probability `p`.
#' * `sim_gaussians()`: the labels are equally likely, and `x` is normal about
#'   `mu` for events and `-mu` for the rest.
#'
#' @param n A whole number of rows.
#' @param threshold,noise,p Numbers from 0 to 1.
#' @param d A whole number of features.
#' @param lambda,mu Positive numbers.
#' @return A tibble of `x` (or `x1`, `x2` and so on), the 0/1 label `y`, and
#'   `p`, the true probability that `y` is 1.
#' @references
#' Ananthakrishnan, N. (2021). *Identifying Regions of Trusted Predictions*.
#' @examples
#' sim_threshold(3, noise = 0.1)
#' sim_lipschitz(3, d = 2)
#' sim_point(3, p = 0.9)
#' sim_gaussians(3, mu = 2)
#' @export
sim_threshold <- function(n, threshold = 0.5, noise = 0.001) {
  local_call()
  check_whole(n, least = 0)
  check_rate(threshold, closed = TRUE)
  check_rate(noise, closed = TRUE)
  x <- stats::runif(n)
  simulate_labels(list(x = x), c(noise, 1 - noise)[(x > threshold) + 1])
}

#' @rdname sim_threshold
#' @export
sim_lipschitz <- function(n, d = 1, lambda = 1.5) {
  local_call()
  check_whole(n, least = 0)
  check_whole(d)
  check_positive(lambda)
  x <- replicate(d, stats::runif(n), simplify = FALSE)
  names(x) <- paste0("x", if (d > 1) seq_len(d))
  simulate_labels(
    x,
    stats::plogis(4 * lambda * sqrt(d) * (Reduce(`+`, x) / d - 0.5))
  )
}

#' @rdname sim_threshold
#' @export
sim_point <- function(n, p = 0.5) {
  local_call()
  check_whole(n, least = 0)
  check_rate(p, closed = TRUE)
  simulate_labels(list(x = numeric(n)), rep(p, n))
}

#' @rdname sim_threshold
#' @export
sim_gaussians <- function(n, mu = 1) {
  local_call()
  check_whole(n, least = 0)
  check_positive(mu)
  x <- stats::rnorm(n, sample(c(-mu, mu), n, replace = TRUE))
  simulate_labels(list(x = x), stats::plogis(2 * mu * x))
}

simulate_labels <- function(x, p) {
  tibble::new_tibble(c(
    x,
    list(y = as.integer(stats::runif(length(p)) < p), p = p)
  ))
}
