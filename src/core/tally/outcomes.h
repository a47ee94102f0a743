#ifndef VOUCH_CORE_TALLY_OUTCOMES_H
#define VOUCH_CORE_TALLY_OUTCOMES_H

#include <array>
#include <cstddef>
#include <vector>

#include "core/base/view.h"

namespace vouch {

// The rows with each pattern of some flags, region by region, with the first
// flag as the lowest bit; doubles, since integers overflow. An empty `counts`
// means one row each; a row with no region code is skipped.
std::vector<double> tally_patterns(View<int> region, std::size_t regions,
                                   const std::vector<View<int>>& flags,
                                   View<double> counts);

// The sum of `counts` for each code.
std::vector<double> tally_codes(View<int> codes, std::size_t size,
                                View<double> counts);

// The least and the most value, passing over NaN; infinite if there is none.
std::array<double, 2> range_of(View<double> x);

// The rows that equal this one in every column.
double count_twins(const Columns& x, View<double> row);

}  // namespace vouch

#endif
