#include "core/tally/outcomes.h"

namespace vouch {

std::vector<double> tally_outcomes(View<int> region, std::size_t regions,
                                   View<int> truth, View<int> predicted,
                                   int event, View<double> counts) {
  const std::size_t n = region.size();
  require(truth.size() == n && predicted.size() == n &&
              (counts.empty() || counts.size() == n),
          "columns differ in length");
  std::vector<double> table(regions * kPatterns);
  for (std::size_t i = 0; i < n; ++i) {
    if (!is_code(region[i], regions)) continue;
    const unsigned pattern = kWrong * (truth[i] != predicted[i]) +
                             kEvent * (truth[i] == event) +
                             kFlag * (predicted[i] == event);
    table[(region[i] - 1) * kPatterns + pattern] +=
        counts.empty() ? 1 : counts[i];
  }
  return table;
}

std::vector<double> tally_codes(View<int> codes, std::size_t size,
                                View<double> counts) {
  require(counts.empty() || counts.size() == codes.size(),
          "columns differ in length");
  std::vector<double> sums(size);
  for (std::size_t i = 0; i < codes.size(); ++i) {
    if (is_code(codes[i], size)) {
      sums[codes[i] - 1] += counts.empty() ? 1 : counts[i];
    }
  }
  return sums;
}

double count_twins(const Columns& x, View<double> row) {
  require(row.size() == x.size(), "the row and the columns do not match");
  const std::size_t n = row_count(x);
  double twins = 0;
  for (std::size_t i = 0; i < n; ++i) {
    std::size_t j = 0;
    while (j < row.size() && x[j][i] == row[j]) ++j;
    if (j == row.size()) ++twins;
  }
  return twins;
}

}  // namespace vouch
