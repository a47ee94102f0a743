#ifndef VOUCH_CORE_BINNING_EDGES_H
#define VOUCH_CORE_BINNING_EDGES_H

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/monitor.h"
#include "core/base/view.h"

namespace vouch {

// Each region's edges, sorted, one region after another.
struct Edges {
  std::vector<int> region;
  std::vector<double> value;
};

// Distinct and rising, from 0.
using Ranks = std::vector<std::uint64_t>;

// The scores of those ranks. None may be missing. Empty `counts` are all ones.
std::vector<double> order_statistics(View<double> score, View<double> counts,
                                     const Ranks& ranks,
                                     const Monitor& monitor);

// The distinct order statistics of rank ceiling(b (n + 1) / B), for b below a
// region's number of bins B. Empty `region` or `counts` mean all ones.
Edges uniform_mass_edges(View<double> score, View<int> region,
                         View<double> counts, View<double> bins,
                         const Monitor& monitor);

// Counting edges from 1, a score on edge i of its region is in slot 2 i - 1,
// and one between it and the next in slot 2 i. Any other is in kMissing.
// `sizes` has each region's number of edges.
void place_scores(View<double> score, View<int> region, View<double> edges,
                  View<int> sizes, Span<int> slot);

}  // namespace vouch

#endif
