#ifndef VOUCH_CORE_BINNING_WEIGHTED_H
#define VOUCH_CORE_BINNING_WEIGHTED_H

#include <cstddef>
#include <vector>

#include "core/base/monitor.h"
#include "core/base/view.h"
#include "core/bounds/binomial.h"

namespace vouch {

struct WeightedRate {
  // NaN where the weights sum to 0.
  double estimate;
  double effective_rows;
  Limits limits;
};

// For each bin, limits for E[w y] / E[w] that each fail with chance at most
// `level`. Weights lie between 0 and `most`, a bound fixed beforehand.
std::vector<WeightedRate> weighted_rates(View<int> bin, std::size_t bins,
                                         View<int> event, View<double> weight,
                                         double most, double level,
                                         const Monitor& monitor);

}  // namespace vouch

#endif
