#include "core/bounds/approximate.h"

#include <algorithm>
#include <cmath>

#include "core/base/bisect.h"

#include <Rmath.h>

namespace vouch {

namespace {

// Units that all agree have no variance, and would give an interval of no
// width. They get the limit for no errors in so many units.
double upper_without_spread(const UnitSample& sample, double level) {
  const double estimate = sample.estimate();
  if (std::isinf(sample.most())) {
    const double expected =
        sample.moments(estimate).den / sample.support().scale;
    return estimate == 0 && expected > 0 ? -std::log(level) / expected
                                         : kInfinity;
  }
  const double share = -std::expm1(std::log(level) / sample.effective_units());
  return estimate + share * (sample.most() - estimate);
}

// Korn and Graubard: exact limits on as many rows as would vary this much.
double upper_in_range(const UnitSample& sample, double error, double level) {
  const double width = sample.most() - sample.least();
  const double share = (sample.estimate() - sample.least()) / width;
  const double rows = share * (1 - share) * std::pow(width / error, 2);
  return sample.least() + width * exact_upper(share * rows, rows, level);
}

// The same idea for a ratio of counts to their expectation.
double upper_with_one_end(double estimate, double error, double level) {
  const double count = std::pow(estimate / error, 2);
  const double scale = error * error / std::abs(estimate);
  return estimate > 0 ? Rf_qgamma(level, count + 1, scale, 0, 0)
                      : -Rf_qgamma(level, count, scale, 1, 0);
}

double approximate_upper(const UnitSample& sample, double level) {
  const double estimate = sample.estimate();
  if (!(estimate < sample.most())) return sample.most();
  const Moments sums = sample.moments(estimate);
  if (sums.units < 2) return sample.most();
  const double plain =
      std::sqrt(sums.second * sums.units / (sums.units - 1)) / sums.den;
  if (plain <= 1e-12 * std::abs(estimate) || estimate == sample.least()) {
    return upper_without_spread(sample, level);
  }
  const double z = Rf_qnorm5(level, 0, 1, 0, 0);
  const double t = Rf_qt(level, sums.units - 1, 0, 0);
  const double error = std::abs(z) > 1e-8 ? plain * t / z : plain;
  const int ends = std::isfinite(sample.least()) + std::isfinite(sample.most());
  if (ends == 0) return estimate + t * plain;
  return ends == 1 ? upper_with_one_end(estimate, error, level)
                   : upper_in_range(sample, error, level);
}

}  // namespace

Limits approximate_limits(const UnitSample& sample, double level) {
  return both_sides(sample, [=](const UnitSample& side) {
    return approximate_upper(side, level);
  });
}

double approximate_p_value(const UnitSample& sample, double ratio) {
  constexpr double kLeastLog = -25;
  const auto passes = [&](double log_level) {
    return approximate_upper(sample, std::exp(log_level)) <= ratio;
  };
  const double half = std::log(0.5);
  return passes(half) ? std::exp(outer_edge(half, kLeastLog, passes)) : 1;
}

}  // namespace vouch
