#include "core/bounds/planning.h"

#include <algorithm>
#include <cmath>

#include "core/base/bisect.h"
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
double power_horizon(double alpha, double error, double level, double power) {
  const double middle = (alpha + error) / 2;
  const double passes = -std::log(level) / divergence(middle, alpha);
  const double stays =
      error > 0 ? -std::log1p(-power) / divergence(middle, error) : 0;
  return std::ceil(std::max(passes, stays)) + 1;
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
  if (k > 0 && std::abs(k / n - alpha) < 1e-12) return kInfinity;
  // Too many errors is too few correct answers.
  if (k > n * alpha)
    return rows_to_decide(n - k, n, 1 - alpha, certifies, most);
  // Find the count of errors first: the test is monotone in n only at a fixed
  // count, and floor(errors n / k) is the most rows that round up to it.
  const double errors =
      k <= 0 ? 0 : least_whole(1, std::ceil(most * k / n), [&](double count) {
        return certifies(count, std::floor(count * n / k), alpha);
      });
  if (std::isinf(errors)) return kInfinity;
  const double first = k <= 0 ? 1 : std::floor((errors - 1) * n / k) + 1;
  return least_whole(
      first, most, [&](double rows) { return certifies(errors, rows, alpha); });
}

double rows_for_power(double alpha, double error, double level, double power,
                      const Monitor& monitor) {
  if (error >= alpha) return kInfinity;
  const Certifies certifies = exact_test(level);
  double n = power_horizon(alpha, error, level, power);
  if (!(n > 0 && n < kMostRows)) return kInfinity;
  // The allowance that gives the power at n gives it at every smaller size, so
  // all sizes down to the first that grants that allowance are good.
  while (n > 0) {
    monitor(0);
    const double allowance = binomial_quantile(power, n, error);
    if (!certifies(allowance, n, alpha)) break;
    const double top = n;
    n -= least_whole(1, top, [&](double drop) {
      return !certifies(allowance, top - drop, alpha);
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
