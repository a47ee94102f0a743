#include "core/tally/outcomes.h"

#include <array>

namespace vouch {

namespace {
constexpr unsigned kWrong = 1;
constexpr unsigned kEvent = 2;
constexpr unsigned kAlarm = 4;
using Cells = std::array<double, 8>;

std::vector<double> rows_with(const std::vector<Cells>& table, unsigned flags) {
  std::vector<double> sums(table.size());
  for (std::size_t region = 0; region < table.size(); ++region) {
    for (unsigned cell = 0; cell < table[region].size(); ++cell) {
      if ((cell & flags) == flags) sums[region] += table[region][cell];
    }
  }
  return sums;
}
}  // namespace

Outcomes tally_outcomes(View<int> region, std::size_t regions, View<int> truth,
                        View<int> predicted, int event, View<double> counts) {
  const std::size_t n = region.size();
  require(truth.size() == n && predicted.size() == n &&
              (counts.empty() || counts.size() == n),
          "columns differ in length");
  std::vector<Cells> table(regions, Cells{});
  for (std::size_t i = 0; i < n; ++i) {
    if (!is_code(region[i], regions)) continue;
    const unsigned cell = kWrong * (truth[i] != predicted[i]) +
                          kEvent * (truth[i] == event) +
                          kAlarm * (predicted[i] == event);
    table[region[i] - 1][cell] += counts.empty() ? 1 : counts[i];
  }
  return {rows_with(table, 0), rows_with(table, kWrong),
          rows_with(table, kEvent), rows_with(table, kAlarm),
          rows_with(table, kEvent | kAlarm)};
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
