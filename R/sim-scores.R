#' Simulate a risk model's scores from a few assumptions
#'
#' Draws rows of an outcome and a predicted risk with the prevalence, the AUC
#' and the calibration that you expect, for [plan_study()].
#'
#' The true log-odds are normal, with the mean and the spread that give
#' `prevalence` and `auc`. The predicted log-odds are a straight line in them,
#' which gives `slope` and `oe` and leaves the AUC as it is. These are the
#' population's values, and a sample's vary about them.
#'
#' @param n A whole number of rows.
#' @param prevalence A number above 0 and below 1: the share that are events.
#' @param auc A number above 0.5 and at most 0.999.
#' @param ... Not used; the arguments after it must be named.
#' @param oe A number above `prevalence`: observed over expected events. Above
#'   1, the risks are too low.
#' @param slope A positive number: the calibration slope. Below 1, the risks are
#'   too extreme.
#' @return A tibble of the 0/1 outcome `y` and the predicted `risk`.
#' @references
#' Riley, R. D. and others (2021). Minimum sample size for external validation
#' of a clinical prediction model with a binary outcome. *Statistics in
#' Medicine* 40, 4230-4251.
#' @examples
#' set.seed(1)
#' rows <- sim_scores(5000, prevalence = 0.15, auc = 0.8, oe = 1.2, slope = 0.9)
#' certify_metrics(rows, y, risk, require = requirements(auc, oe, slope))
#' @export
sim_scores <- function(n, prevalence, auc, ..., oe = 1, slope = 1) {
  local_call()
  check_no_dots(...)
  check_whole(n, least = 0)
  check_rate(prevalence)
  check_number(
    auc,
    function(x) x > 0.5 & x <= 0.999,
    "a number above 0.5 and at most 0.999"
  )
  check_number(
    oe,
    function(x) x > prevalence,
    "a number above the prevalence",
    hint = "Otherwise the mean risk would be 1 or more."
  )
  check_positive(slope)
  spread <- spread_for(auc, prevalence)
  z <- stats::rnorm(n)
  risk_of <- function(mean, spread) {
    stats::plogis(centre_for(mean, spread) + spread * z)
  }
  tibble::new_tibble(list(
    y = as.integer(stats::runif(n) < risk_of(prevalence, spread)),
    risk = risk_of(prevalence / oe, spread / slope)
  ))
}

# Sums over these points stand for integrals over a standard normal.
normal_points <- seq(-8, 8, by = 0.04)
normal_masses <- proportions(stats::dnorm(normal_points))

#' @param mean A number: the mean risk that is wanted.
#' @param spread A number: the standard deviation of normal log-odds.
#' @return Their mean.
#' @noRd
centre_for <- function(mean, spread) {
  excess <- function(centre) {
    risks <- stats::plogis(centre + spread * normal_points)
    sum(normal_masses * risks) - mean
  }
  ends <- stats::qlogis(mean) + c(-1, 1) * (1 + 8 * spread)
  stats::uniroot(excess, ends, tol = 1e-7)$root
}

#' @return The standard deviation of the normal log-odds that have this AUC.
#' @noRd
spread_for <- function(auc, prevalence) {
  excess <- function(spread) {
    centre <- centre_for(prevalence, spread)
    events <- normal_masses * stats::plogis(centre + spread * normal_points)
    others <- proportions(normal_masses - events)
    sum(proportions(events) * (cumsum(others) - others / 2)) - auc
  }
  stats::uniroot(excess, c(0, 4), extendInt = "upX", tol = 1e-6)$root
}
