#ifndef VOUCH_CORE_BOUNDS_SAMPLE_H
#define VOUCH_CORE_BOUNDS_SAMPLE_H

#include <cstddef>

#include "core/base/view.h"
#include "core/bounds/binomial.h"
#include "core/bounds/tail.h"

namespace vouch {

// A row's numerator and denominator.
struct Corner {
  double num;
  double den;
};

// The rows that would most raise and most lower a ratio, and the most rows that
// one unit counts for. All are known before the sample is drawn.
struct Support {
  Corner low;
  Corner high;
  double scale;
};

// A histogram of independent units, which speaks of E[num] / E[den]. An empty
// `den` or `count` is 1 throughout. The blurs are empty, or say how far the
// units of an entry may be from its values.
struct Histogram {
  View<double> num;
  View<double> den;
  View<double> count;
  View<double> num_blur;
  View<double> den_blur;
};

// The sums over the units of 1, den, and the first three powers of z.
struct Moments {
  double units = 0;
  double den = 0;
  double first = 0;
  double second = 0;
  double third = 0;
};

// Every bound is written for the upper side; the lower is its mirror image.
class UnitSample {
 public:
  UnitSample(const Histogram& units, const Support& support);

  UnitSample mirrored() const;
  UnitSample with_support(const Support& support) const;
  const Support& support() const { return support_; }
  double least() const { return support_.low.num / support_.low.den; }
  double most() const { return support_.high.num / support_.high.den; }

  double size() const { return size_; }
  // NaN where the denominators sum to 0.
  double estimate() const;
  // The highest ratio of one unit.
  double highest_unit() const;
  // The number of units whose own ratio is above this one.
  double units_above(double ratio) const;

  // The most that z = num - ratio den could be, and each unit's z at most.
  double reach(double ratio) const;
  // Any `spare` terms lend their memory.
  Terms excess(double ratio, Terms spare = {}) const;
  Moments moments(double ratio) const;

  // The number of equal units that would carry as much (Kish).
  double effective_units() const;
  // The mean denominator, where each counts as it does in the variance.
  double typical_den() const { return cubes_ / squares_; }

 private:
  double den(std::size_t i) const {
    return units_.den.empty() ? 1 : units_.den[i];
  }
  double count(std::size_t i) const {
    return units_.count.empty() ? 1 : units_.count[i];
  }

  Histogram units_;
  Support support_;
  double sign_ = 1;
  // The sums over the units of 1, num, den, and its square and cube.
  double size_;
  double num_;
  double den_;
  double squares_;
  double cubes_;
};

}  // namespace vouch

#endif
