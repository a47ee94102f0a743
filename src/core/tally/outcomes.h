#ifndef VOUCH_CORE_TALLY_OUTCOMES_H
#define VOUCH_CORE_TALLY_OUTCOMES_H

#include <array>
#include <cstddef>
#include <vector>

#include "core/base/view.h"

namespace vouch {

// A row's outcome is a pattern of three bits, so any metric of them can be
// counted from a table of regions by patterns.
constexpr unsigned kWrong = 1;
constexpr unsigned kEvent = 2;
constexpr unsigned kFlag = 4;
constexpr std::size_t kPatterns = 8;

// The rows of each pattern, region by region; doubles, since integers overflow.
// An empty `counts` means one row each; a row with no region code is skipped.
std::vector<double> tally_outcomes(View<int> region, std::size_t regions,
                                   View<int> truth, View<int> predicted,
                                   int event, View<double> counts);

// The sum of `counts` for each code.
std::vector<double> tally_codes(View<int> codes, std::size_t size,
                                View<double> counts);

// The least and the most value, passing over NaN; infinite if there is none.
std::array<double, 2> range_of(View<double> x);

// The rows that equal this one in every column.
double count_twins(const Columns& x, View<double> row);

}  // namespace vouch

#endif
