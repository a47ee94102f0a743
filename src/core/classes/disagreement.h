#ifndef VOUCH_CORE_CLASSES_DISAGREEMENT_H
#define VOUCH_CORE_CLASSES_DISAGREEMENT_H

#include <cstddef>
#include <vector>

#include "core/classes/hypothesis_class.h"

namespace vouch {

// For each region, the most of its unlabelled rows on which a near-best
// hypothesis differs from the fitted one or, if `pairwise`, from another.
// The fitted hypothesis must itself be among the near-best.
std::vector<double> disagreement_by_region(const HypothesisClass& hypotheses,
                                           const Hypothesis& fitted,
                                           const NearBest& near,
                                           const Columns& x, View<int> region,
                                           std::size_t regions, bool pairwise,
                                           Work& work);

}  // namespace vouch

#endif
