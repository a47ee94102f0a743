#include "core/bounds/gaffke.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/normal.h"
#include "core/base/root.h"

namespace vouch {
namespace {

double p_value(const UnitSample& sample, double ratio, Terms& terms) {
  terms = sample.excess(ratio, std::move(terms));
  terms.push_back({sample.reach(ratio), 1});
  return exponential_tail(terms);
}

}  // namespace

double gaffke_p_value(const UnitSample& sample, double ratio) {
  Terms terms;
  return p_value(sample, ratio, terms);
}

double gaffke_upper(const UnitSample& sample, double level) {
  const double estimate = sample.estimate();
  if (!(estimate < sample.most())) return sample.most();
  // The first guess is Cornish and Fisher's.
  const Moments sums = sample.moments(estimate);
  const double reach = sample.reach(estimate);
  const double variance = sums.second + reach * reach;
  const double skew = (sums.third + reach * reach * reach) / (3 * variance);
  const double z = -normal_quantile(level);
  const double total =
      sums.den + sample.support().scale * sample.support().high.den;
  const double step = std::sqrt(variance) / total;
  const double guess =
      estimate + z * step + (reach + (z * z - 1) * skew) / total;
  Terms terms;
  const auto gap = [&](double ratio) {
    return normal_quantile(p_value(sample, ratio, terms)) + z;
  };
  const bool inside = guess > sample.least() && guess < sample.most();
  return falling_root(gap, inside ? guess : estimate, step, sample.least(),
                      sample.most());
}

BoundedMean::BoundedMean(const Terms& values, double least, double most)
    : support_{{least, 1}, {most, 1}, 1} {
  for (const Term& term : values) {
    values_.push_back(term.value);
    counts_.push_back(term.count);
  }
}

}  // namespace vouch
