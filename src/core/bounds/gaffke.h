#ifndef VOUCH_CORE_BOUNDS_GAFFKE_H
#define VOUCH_CORE_BOUNDS_GAFFKE_H

#include <vector>

#include "core/bounds/sample.h"

// Gaffke's test (2005), valid at every sample size by Vlassis and Thomas
// (2026). On 0/1 data it is Clopper and Pearson's. Nothing here calls R.

namespace vouch {

// The p-value of "the ratio is at least this".
double gaffke_p_value(const UnitSample& sample, double ratio);

// The true ratio is above this with chance at most `level`.
double gaffke_upper(const UnitSample& sample, double level);

// The same, for the mean of independent values that lie between known ends.
class BoundedMean {
 public:
  BoundedMean(const Terms& values, double least, double most);

  double p_value(double mean) const { return gaffke_p_value(sample(), mean); }
  double upper(double level) const { return gaffke_upper(sample(), level); }

 private:
  UnitSample sample() const {
    return {{values_, {}, counts_, {}, {}}, support_};
  }

  std::vector<double> values_;
  std::vector<double> counts_;
  Support support_;
};

}  // namespace vouch

#endif
