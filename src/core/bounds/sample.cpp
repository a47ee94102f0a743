#include "core/bounds/sample.h"

#include <algorithm>
#include <array>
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
  std::array<double, 5> sums{};
  for (std::size_t i = 0; i < size; ++i) {
    const double times = count(i);
    sums = {sums[0] + times, sums[1] + times * units.num[i],
            sums[2] + times * den(i), sums[3] + times * den(i) * den(i),
            sums[4] + den(i) * den(i) * den(i) * times};
  }
  size_ = sums[0];
  num_ = sums[1];
  den_ = sums[2];
  squares_ = sums[3];
  cubes_ = sums[4];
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

double UnitSample::units_above(double ratio) const {
  double above = 0;
  for (std::size_t i = 0; i < units_.num.size(); ++i) {
    if (sign_ * units_.num[i] > (ratio + 1e-12) * den(i)) above += count(i);
  }
  return above;
}

double UnitSample::reach(double ratio) const {
  const Corner& high = support_.high;
  return support_.scale * std::max(0.0, high.num - ratio * high.den);
}

Terms UnitSample::excess(double ratio, Terms spare) const {
  const std::size_t size = units_.num.size();
  spare.reserve(size + 1);
  spare.resize(size);
  const UnitSample sample = *this;
  Term* terms = spare.data();
  for (std::size_t i = 0; i < size; ++i)
    terms[i] = {sample.sign_ * sample.units_.num[i] - ratio * sample.den(i),
                sample.count(i)};
  for (std::size_t i = 0; i < units_.num_blur.size(); ++i)
    terms[i].value += units_.num_blur[i] + std::abs(ratio) * units_.den_blur[i];
  return spare;
}

double UnitSample::estimate() const {
  if (!(den_ > 0)) return std::nan("");
  return std::clamp(sign_ * num_ / den_, least(), most());
}

Moments UnitSample::moments(double ratio) const {
  double first = 0;
  double second = 0;
  double third = 0;
  for (std::size_t i = 0; i < units_.num.size(); ++i) {
    const double times = count(i);
    const double z = sign_ * units_.num[i] - ratio * den(i);
    first += times * z;
    second += times * z * z;
    third += times * z * z * z;
  }
  return {size_, den_, first, second, third};
}

double UnitSample::effective_units() const {
  return squares_ > 0 ? den_ * den_ / squares_ : 0;
}

}  // namespace vouch
