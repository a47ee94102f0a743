#include "core/bounds/sample.h"

#include <algorithm>
#include <cmath>

namespace vouch {

UnitSample::UnitSample(const Histogram& units, const Support& support)
    : units_(units), support_(support) {
  const std::size_t size = units.count.size();
  require(units.num.size() == size && units.den.size() == size &&
              units.num_blur.size() == units.den_blur.size() &&
              (units.num_blur.empty() || units.num_blur.size() == size),
          "a tally's columns differ in length");
  for (const double count : units.count) {
    require(count > 0 && count == std::floor(count), "impossible counts");
  }
}

UnitSample UnitSample::mirrored() const {
  UnitSample mirror = *this;
  mirror.sign_ = -sign_;
  mirror.support_.low = {-support_.high.num, support_.high.den};
  mirror.support_.high = {-support_.low.num, support_.low.den};
  return mirror;
}

double UnitSample::estimate() const {
  const Moments sums = moments(0);
  if (!(sums.den > 0)) return std::nan("");
  return std::clamp(sums.first / sums.den, least(), most());
}

double UnitSample::reach(double ratio) const {
  const Corner& high = support_.high;
  return support_.scale * std::max(0.0, high.num - ratio * high.den);
}

Terms UnitSample::excess(double ratio) const {
  Terms terms;
  terms.reserve(units_.count.size() + 1);
  for (std::size_t i = 0; i < units_.count.size(); ++i) {
    double z = sign_ * units_.num[i] - ratio * units_.den[i];
    if (!units_.num_blur.empty()) {
      z += units_.num_blur[i] + std::abs(ratio) * units_.den_blur[i];
    }
    terms.push_back({z, units_.count[i]});
  }
  return terms;
}

Moments UnitSample::moments(double ratio) const {
  Moments sums;
  for (std::size_t i = 0; i < units_.count.size(); ++i) {
    const double count = units_.count[i];
    const double z = sign_ * units_.num[i] - ratio * units_.den[i];
    sums.units += count;
    sums.den += count * units_.den[i];
    sums.first += count * z;
    sums.second += count * z * z;
    sums.third += count * z * z * z;
  }
  return sums;
}

double UnitSample::effective_units() const {
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < units_.count.size(); ++i) {
    sum += units_.count[i] * units_.den[i];
    squares += units_.count[i] * units_.den[i] * units_.den[i];
  }
  return squares > 0 ? sum * sum / squares : 0;
}

}  // namespace vouch
