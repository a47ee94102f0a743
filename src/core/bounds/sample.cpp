#include "core/bounds/sample.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace vouch {

UnitSample::UnitSample(const Histogram& units, const Support& support)
    : units_(units), support_(support) {
  const std::size_t size = units.num.size();
  const auto fits = [=](View<double> column) {
    return column.empty() || column.size() == size;
  };
  require(fits(units.den) && fits(units.count) && fits(units.num_blur) &&
              units.num_blur.size() == units.den_blur.size(),
          "a tally's columns differ in length");
  for (const double times : units.count) {
    require(times > 0 && times == std::floor(times), "impossible counts");
  }
}

UnitSample UnitSample::mirrored() const {
  UnitSample mirror = *this;
  mirror.sign_ = -sign_;
  mirror.support_.low = {-support_.high.num, support_.high.den};
  mirror.support_.high = {-support_.low.num, support_.low.den};
  return mirror;
}

UnitSample UnitSample::with_support(const Support& support) const {
  UnitSample other = *this;
  other.support_ = support;
  return other;
}

double UnitSample::highest_unit() const {
  double highest = -std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < units_.num.size(); ++i) {
    if (den(i) > 0) highest = std::max(highest, sign_ * units_.num[i] / den(i));
  }
  return highest;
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
  terms.reserve(units_.num.size() + 1);
  for (std::size_t i = 0; i < units_.num.size(); ++i) {
    double z = sign_ * units_.num[i] - ratio * den(i);
    if (!units_.num_blur.empty()) {
      z += units_.num_blur[i] + std::abs(ratio) * units_.den_blur[i];
    }
    terms.push_back({z, count(i)});
  }
  return terms;
}

Moments UnitSample::moments(double ratio) const {
  Moments sums;
  for (std::size_t i = 0; i < units_.num.size(); ++i) {
    const double times = count(i);
    const double z = sign_ * units_.num[i] - ratio * den(i);
    sums.units += times;
    sums.den += times * den(i);
    sums.first += times * z;
    sums.second += times * z * z;
    sums.third += times * z * z * z;
  }
  return sums;
}

double UnitSample::effective_units() const {
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < units_.num.size(); ++i) {
    sum += count(i) * den(i);
    squares += count(i) * den(i) * den(i);
  }
  return squares > 0 ? sum * sum / squares : 0;
}

}  // namespace vouch
