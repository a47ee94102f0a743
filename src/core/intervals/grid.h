#ifndef VOUCH_CORE_INTERVALS_GRID_H
#define VOUCH_CORE_INTERVALS_GRID_H

#include "core/base/view.h"
#include "core/bounds/binomial.h"

namespace vouch {

// Each row's cell, counted from 1 with the first feature varying fastest; a row
// outside the limits gets kMissing. Cells are closed on the right.
void grid_cells(const Columns& x, View<double> low, View<double> high,
                View<double> cells, Span<int> cell);

// Algorithm 1's limits for the mean of a cell that holds k events in n of the
// `total` rows, on a grid of this many `cells`.
Limits algorithm_one_limits(double k, double n, double total, double cells,
                            double delta);

}  // namespace vouch

#endif
