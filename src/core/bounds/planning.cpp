#include "core/bounds/planning.h"

#include <algorithm>
#include <cmath>

#include "core/base/bisect.h"
#include "core/base/normal.h"
#include "core/bounds/binomial.h"

namespace vouch {

namespace {

constexpr double kMostRows = 1e15;

double divergence(double rate, double from) {
  return rate * std::log(rate / from) +
         (1 - rate) * std::log((1 - rate) / (1 - from));
}

// By Chernoff's bound, from here on a count of n times the middle rate both
// passes the test and is exceeded with chance at most 1 - power.
double chernoff_horizon(double alpha, double error, double level,
                        double power) {
  const double middle = (alpha + error) / 2;
  const double passes = -std::log(level) / divergence(middle, alpha);
  const double stays =
      error > 0 ? -std::log1p(-power) / divergence(middle, error) : 0;
  return std::ceil(std::max(passes, stays)) + 1;
}

// From here on, by Cornish and Fisher's expansion and a margin for its error, a
// whole count lies between the one that gives the power and the one that
// passes.
double normal_horizon(double alpha, double error, double level, double power) {
  const double strict = -normal_quantile(level);
  const double sure = normal_quantile(power);
  const double gap = alpha - error;
  const double spread = strict * std::sqrt(alpha * (1 - alpha)) +
                        sure * std::sqrt(error * (1 - error));
  const double variance = std::pow(spread / gap, 2) *
                          std::min(error * (1 - error), alpha * (1 - alpha));
  if (!(spread > 0 && variance > 25)) return kInfinity;
  const double skew = ((strict * strict - 1) * (1 - 2 * alpha) -
                       (sure * sure - 1) * (1 - 2 * error)) /
                      6;
  const double doubt = (2 + std::pow(strict, 3) + std::pow(std::abs(sure), 3)) /
                       (20 * std::sqrt(variance));
  const double square = spread * spread + 4 * gap * (1 + doubt - skew);
  if (square < 0) return kInfinity;
  return std::ceil(std::pow((spread + std::sqrt(square)) / (2 * gap), 2));
}

// The least whole number from 0 to `most` that passes, sought from a near one.
template <typename Test>
double least_near(double guess, double most, const Test& passes) {
  const double start = std::clamp(std::floor(guess), 0.0, most);
  if (!passes(start)) return least_whole(start + 1, most, passes);
  const double drop = least_whole(1, start + 1, [&](double fewer) {
    return fewer > start || !passes(start - fewer);
  });
  return start - drop + 1;
}

double count_with_chance(double chance, double n, double rate) {
  const double sd = std::sqrt(n * rate * (1 - rate));
  return least_near(n * rate + normal_quantile(chance) * sd, n, [=](double k) {
    return binomial_cdf(k, n, rate) >= chance;
  });
}

bool is_at(double k, double n, double alpha) {
  return k > 0 && std::abs(k / n - alpha) < 1e-12;
}

}  // namespace

Certifies exact_test(double level) {
  return [level](double k, double n, double alpha) {
    return binomial_cdf(k, n, alpha) <= level;
  };
}

Certifies anytime_test(double level) {
  return [level](double k, double n, double alpha) {
    return k < n * alpha && anytime_excludes(k, n, alpha, level);
  };
}

double rows_to_decide(double k, double n, double alpha,
                      const Certifies& certifies, double most) {
  if (is_at(k, n, alpha)) return kInfinity;
  // Too many errors is too few correct answers.
  if (k > n * alpha)
    return rows_to_decide(n - k, n, 1 - alpha, certifies, most);
  const double rate = k > 0 ? k / n : 0;
  return least_whole(1, most, [&](double rows) {
    return certifies(count_with_chance(kPower, rows, rate), rows, alpha);
  });
}

double exact_rows_to_decide(double k, double n, double alpha, double level,
                            const Monitor& monitor) {
  if (is_at(k, n, alpha)) return kInfinity;
  const double rate = k > 0 ? k / n : 0;
  return rate > alpha
             ? rows_for_power(1 - alpha, 1 - rate, level, kPower, monitor)
             : rows_for_power(alpha, rate, level, kPower, monitor);
}

// The test passes where a high quantile of the sum of z E and reach E is below
// 0. That quantile is taken from the sum's first three cumulants.
double units_to_decide(const UnitSample& sample, double target,
                       double critical) {
  const double estimate = sample.estimate();
  if (std::isnan(estimate)) return estimate;
  if (std::abs(estimate - target) < 1e-12) return kInfinity;
  if (estimate > target) {
    return units_to_decide(sample.mirrored(), -target, critical);
  }
  const Moments sums = sample.moments(target);
  const double mean = sums.first / sums.units;
  const double second = sums.second / sums.units;
  const double luck =
      normal_quantile(kPower) * std::sqrt(std::max(0.0, second - mean * mean));
  const double reach = sample.reach(target);
  return least_whole(1, kMostRows, [&](double n) {
    const double variance = n * second + reach * reach;
    const double third = n * sums.third / sums.units + reach * reach * reach;
    const double skew = (critical * critical - 1) * third / (3 * variance);
    return n * mean + reach + critical * std::sqrt(variance) +
               std::max(0.0, skew) + luck * std::sqrt(n) <=
           0;
  });
}

double rows_for_power(double alpha, double error, double level, double power,
                      const Monitor& monitor) {
  constexpr int kMostSteps = 50000;
  if (error >= alpha) return kInfinity;
  double n = std::min(chernoff_horizon(alpha, error, level, power),
                      normal_horizon(alpha, error, level, power));
  if (!(n > 0 && n < kMostRows)) return kInfinity;
  // The allowance that gives the power at n gives it at every smaller size, so
  // all sizes down to the first that grants that allowance are good.
  double allowance = count_with_chance(power, n, error);
  for (int step = 0; step < kMostSteps; ++step) {
    monitor(0);
    const double first = least_near(n + 1 - 1 / alpha, n + 1, [&](double rows) {
      return rows > n || binomial_cdf(allowance, rows, alpha) <= level;
    });
    if (first > n) break;
    n = first - 1;
    allowance = least_near(allowance - 1, n, [&](double k) {
      return binomial_cdf(k, n, error) >= power;
    });
  }
  return n + 1;
}

// The limits are furthest apart at half the rows; at an odd n the unrounded
// half is a little wider than any count, which keeps the search monotone.
double rows_for_width(double width, double level) {
  return least_whole(1, kMostRows, [=](double n) {
    return exact_upper(n / 2, n, level) - exact_lower(n / 2, n, level) <= width;
  });
}

}  // namespace vouch
