#include "core/bounds/binomial.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/bisect.h"

#include <Rmath.h>

namespace vouch {

namespace {
// Mattner and Tasto's repair is proved for levels up to a quarter.
constexpr double kMostUnequalLevel = 0.25;
}  // namespace

double exact_lower(double k, double n, double level) {
  return k <= 0 ? 0 : Rf_qbeta(level, k, n - k + 1, 1, 0);
}

double exact_upper(double k, double n, double level) {
  return k >= n ? 1 : Rf_qbeta(level, k + 1, n - k, 0, 0);
}

double unequal_lower(double k, double n, double level) {
  const double capped = std::min(level, kMostUnequalLevel);
  return k == 1 ? capped / n : exact_lower(k, n, capped);
}

double unequal_upper(double k, double n, double level) {
  const double capped = std::min(level, kMostUnequalLevel);
  return k == n - 1 ? 1 - capped / n : exact_upper(k, n, capped);
}

// 1 / ((n + 1) dbinom) is the likelihood ratio of a uniform mixture, which is
// a martingale at the true rate; Ville's inequality bounds its maximum.
bool anytime_excludes(double k, double n, double rate, double level) {
  return std::log1p(n) + Rf_dbinom(k, n, rate, 1) <= std::log(level);
}

Limits anytime_limits(double k, double n, double level) {
  if (n <= 0) return {0, 1};
  const auto outside = [=](double rate) {
    return anytime_excludes(k, n, rate, level);
  };
  return {outer_edge(0, k / n, outside), outer_edge(1, k / n, outside)};
}

Limits bernstein_limits(double k, double n, double level) {
  if (n <= 0) return {0, 1};
  const double rate = k / n;
  const double spend = std::log(3 / level) / n;
  const double half = std::sqrt(2 * rate * (1 - rate) * spend) + 3 * spend;
  return {std::max(0.0, rate - half), std::min(1.0, rate + half)};
}

double binomial_cdf(double k, double n, double rate) {
  return Rf_pbinom(k, n, rate, 1, 0);
}

// The search uses pbinom(), since qbinom() adds a fuzz in either direction.
double binomial_allowance(double level, double n, double rate) {
  return least_whole(
      0, n, [=](double k) { return Rf_pbinom(k, n, rate, 0, 0) <= level; });
}

bool conformal_answers(double k, double n, double total, double alpha) {
  // A product that is whole on paper must not be pushed up by rounding.
  constexpr double kGuard = 1 - 8 * std::numeric_limits<double>::epsilon();
  return k <= n - std::ceil((1 - alpha + 1 / total) * (n + 1) * kGuard);
}

}  // namespace vouch
