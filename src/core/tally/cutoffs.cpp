#include "core/tally/cutoffs.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/base/slots.h"
#include "core/tally/answers.h"

namespace vouch {

namespace {

void accumulate_runs(std::vector<double>& sums, std::size_t steps) {
  for (std::size_t start = 0; start < sums.size(); start += steps) {
    double* run = &sums[start];
    std::partial_sum(run, run + steps, run);
  }
}

}  // namespace

CutoffTally tally_cutoffs(View<int> region, std::size_t regions,
                          View<double> confidence, View<double> grid,
                          const RowValues& values) {
  const std::size_t n = region.size();
  require(!grid.empty(), "there is no cutoff");
  require(confidence.size() == n && values.covers(n),
          "columns differ in length");
  const std::size_t steps = grid.size();
  // The last cutoff is no edge, since it answers every row.
  std::vector<double> edges(grid.begin(), grid.end() - 1);
  std::reverse(edges.begin(), edges.end());
  CutoffTally tally;
  const std::array<std::vector<double>*, 3> parts = {&tally.rows, &tally.among,
                                                     &tally.total};
  for (std::vector<double>* part : parts) part->resize(regions * steps);
  for (std::size_t i = 0; i < n; ++i) {
    if (!is_code(region[i], regions)) continue;
    const std::size_t reached = (slot_of(edges, confidence[i]) + 1) / 2;
    const std::size_t cell = (region[i] - 1) * steps + edges.size() - reached;
    const double among = values.count[i] * values.among[i];
    tally.rows[cell] += values.count[i];
    tally.among[cell] += among;
    tally.total[cell] += among * values.num[i];
  }
  for (std::vector<double>* part : parts) accumulate_runs(*part, steps);
  return tally;
}

void answered_regions(View<int> region, View<double> confidence,
                      View<double> cutoff, Span<int> answered) {
  require(confidence.size() == region.size(), "columns differ in length");
  for (std::size_t i = 0; i < region.size(); ++i) {
    const int code = region[i];
    const std::array<int, 2> choice = {kMissing, code};
    answered[i] = choice[is_code(code, cutoff.size()) &&
                         confidence[i] >= cutoff[code - 1]];
  }
}

}  // namespace vouch
