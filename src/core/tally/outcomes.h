#ifndef VOUCH_CORE_TALLY_OUTCOMES_H
#define VOUCH_CORE_TALLY_OUTCOMES_H

#include <cstddef>
#include <vector>

#include "core/base/view.h"

namespace vouch {

// Rows by region. Counts are doubles, since integers overflow at 2e9.
struct Outcomes {
  std::vector<double> rows;
  std::vector<double> wrong;
  std::vector<double> events;
  std::vector<double> alarms;
  std::vector<double> hits;
};

// An empty `counts` means one row each; a row with no region code is skipped.
Outcomes tally_outcomes(View<int> region, std::size_t regions, View<int> truth,
                        View<int> predicted, int event, View<double> counts);

// The sum of `counts` for each code.
std::vector<double> tally_codes(View<int> codes, std::size_t size,
                                View<double> counts);

// The rows that equal this one in every column.
double count_twins(const Columns& x, View<double> row);

}  // namespace vouch

#endif
