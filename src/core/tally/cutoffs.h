#ifndef VOUCH_CORE_TALLY_CUTOFFS_H
#define VOUCH_CORE_TALLY_CUTOFFS_H

#include <cstddef>
#include <vector>

#include "core/base/view.h"
#include "core/tally/units.h"

namespace vouch {

// Sums over the rows that are answered at each cutoff, region by region.
struct CutoffTally {
  std::vector<double> rows;
  // Those that count toward the metric, and the sum of their numerators.
  std::vector<double> among;
  std::vector<double> total;
};

// `grid` falls, and its last cutoff answers every row. Weights are not used.
CutoffTally tally_cutoffs(View<int> region, std::size_t regions,
                          View<double> confidence, View<double> grid,
                          const RowValues& values);

// Each row's region, or kMissing if it is below that region's cutoff.
void answered_regions(View<int> region, View<double> confidence,
                      View<double> cutoff, Span<int> answered);

}  // namespace vouch

#endif
