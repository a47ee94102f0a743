#include "core/bounds/betting.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "core/base/root.h"
#include "core/bounds/cumulants.h"

namespace vouch {

namespace {

// They fall from 0.84 by factors of the square root of 2, with equal shares.
constexpr std::size_t kStakes = 28;

double log_mixture(const UnitSample& sample, double ratio) {
  const Terms terms = sample.excess(ratio);
  const double reach = sample.reach(ratio);
  Cumulants cumulants(terms, 1 / reach);
  std::array<double, kStakes> logs{};
  for (std::size_t j = 0; j < kStakes; ++j) {
    const double stake = std::exp2(-0.25 - static_cast<double>(j) / 2);
    logs[j] = -cumulants.at(stake / reach).real();
  }
  const double top = *std::max_element(logs.begin(), logs.end());
  double sum = 0;
  for (const double value : logs) sum += std::exp(value - top);
  return top + std::log(sum / kStakes);
}

// A blurred value may pass what a unit can reach.
bool can_bet(const UnitSample& sample, double ratio) {
  const Terms terms = sample.excess(ratio);
  const double reach = sample.reach(ratio);
  return reach > 0 && std::all_of(terms.begin(), terms.end(), [=](Term term) {
           return term.value < 1.1 * reach;
         });
}

}  // namespace

double log_wealth(const UnitSample& sample, double ratio, double stake) {
  const double reach = sample.reach(ratio);
  if (!(reach > 0)) return 0;
  double sum = 0;
  for (const Term& term : sample.excess(ratio)) {
    sum += term.count * std::log1p(-stake * std::min(1.0, term.value / reach));
  }
  return sum;
}

double betting_upper(const UnitSample& sample, double level) {
  const double estimate = sample.estimate();
  if (!(estimate < sample.most())) return sample.most();
  const Moments sums = sample.moments(estimate);
  const double reach = sample.reach(estimate);
  const double step = std::sqrt(sums.second + reach * reach) / sums.den;
  const double z = std::sqrt(-2 * std::log(level));
  const auto gap = [&](double ratio) {
    const double wealth =
        can_bet(sample, ratio) ? log_mixture(sample, ratio) : 0;
    return z - std::sqrt(2 * std::max(0.0, wealth));
  };
  const double guess = std::min(estimate + betting_critical(level) * step,
                                (estimate + sample.most()) / 2);
  return falling_root(gap, guess, step, estimate, sample.most());
}

// About two stakes are near the best one.
double betting_critical(double level) {
  return std::sqrt(2 * std::log(kStakes / (2 * level)));
}

}  // namespace vouch
