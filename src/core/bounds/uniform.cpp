#include "core/bounds/uniform.h"

#include <algorithm>
#include <cmath>

#include "core/base/bisect.h"

#include <Rmath.h>

namespace vouch {

namespace {

// The ghost sample is this many times the real one. A larger one is less noisy
// and raises the growth function; the bound is flat near this ratio.
constexpr double kGhostRatio = 8;

// No larger set can be shattered. It is exact for all classes but stumps.
double vc_dimension(const Capacity& capacity) {
  return least_whole(1, 1e9,
                     [&](double n) {
                       return capacity.log_growth(n) < n * std::log(2.0) - 1e-9;
                     }) -
         1;
}

// Is it too unlikely that a random split left at most k errors in the n real
// rows, had the ghost rows held this many? The 2 pays for the ghost sample,
// which falls below the floor of its mean less than half the time.
bool ghost_excludes(const Capacity& capacity, double k, double n,
                    double ghost_errors, double level) {
  const double pooled = n * (1 + kGhostRatio);
  const double errors = k + ghost_errors;
  return Rf_phyper(k, errors, pooled - errors, n, 1, 1) <=
         std::log(level / 2) - capacity.log_growth(pooled);
}

double ghost_upper(const Capacity& capacity, double k, double n, double level) {
  if (k >= n) return 1;
  const double ghosts = n * kGhostRatio;
  const double errors = least_whole(0, ghosts, [&](double count) {
    return ghost_excludes(capacity, k, n, count, level);
  });
  return std::min(1.0, errors / ghosts);
}

double level_of_each(const Capacity& capacity, double level) {
  return level / std::exp(capacity.log_growth(1));
}

}  // namespace

double uniform_deviation(const Capacity& capacity, double rows, double delta,
                         double constant) {
  if (!std::isnan(constant)) {
    return constant *
           std::sqrt((vc_dimension(capacity) - std::log(delta)) / rows);
  }
  const double spend = std::log(2 / delta);
  if (capacity.finite) {
    return std::sqrt((capacity.log_growth(rows) + spend) / (2 * rows));
  }
  if (capacity.directions > 0) {
    return std::sqrt(2 * (spend + std::log(capacity.directions)) / rows);
  }
  return std::sqrt(2 * capacity.log_growth(rows) / rows) +
         std::sqrt(spend / (2 * rows));
}

Limits uniform_limits(const Capacity& capacity, double k, double n,
                      double level) {
  if (capacity.finite) {
    const double each = level_of_each(capacity, level);
    return {exact_lower(k, n, each), exact_upper(k, n, each)};
  }
  return {1 - ghost_upper(capacity, n - k, n, level),
          ghost_upper(capacity, k, n, level)};
}

Certifies uniform_test(const Capacity& capacity, double level) {
  if (capacity.finite) return exact_test(level_of_each(capacity, level));
  return [=](double k, double n, double alpha) {
    const double allowed = std::floor(alpha * n * kGhostRatio);
    return k < n && ghost_excludes(capacity, k, n, allowed, level);
  };
}

MassBound sharp_decisiveness(double approx_error, double differing,
                             double inside, double unlabelled, double level) {
  const double mass = exact_lower(inside, unlabelled, level);
  if (mass <= 0) return {0, kInfinity};
  return {mass, approx_error / mass + exact_upper(differing, inside, level)};
}

MassBound over_mass(double joint_error, double inside, double unlabelled,
                    double level) {
  const double mass =
      inside / unlabelled - std::sqrt(-std::log(level) / (2 * unlabelled));
  if (mass <= 0) return {0, kInfinity};
  return {mass, joint_error / mass};
}

}  // namespace vouch
