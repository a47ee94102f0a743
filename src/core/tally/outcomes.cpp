#include "core/tally/outcomes.h"

#include <algorithm>

#include "core/base/bisect.h"

namespace vouch {

namespace {
// Sums `counts` by each row's place; one past the end is dropped. Four places
// are found before any is added to, so that the reads need not wait on the
// writes.
template <typename Place>
std::vector<double> sum_by(std::size_t rows, std::size_t size,
                           View<double> counts, const Place& place) {
  std::vector<double> sums(size + 1);
  const auto at = [&](std::size_t i) {
    return &sums[std::min(place(i), size)];
  };
  const auto count = [&](std::size_t i) {
    return counts.empty() ? 1 : counts[i];
  };
  std::size_t i = 0;
  for (; i + 4 <= rows; i += 4) {
    const std::array<double*, 4> sum = {at(i), at(i + 1), at(i + 2), at(i + 3)};
    *sum[0] += count(i);
    *sum[1] += count(i + 1);
    *sum[2] += count(i + 2);
    *sum[3] += count(i + 3);
  }
  for (; i < rows; ++i) *at(i) += count(i);
  sums.pop_back();
  return sums;
}
}  // namespace

std::vector<double> tally_patterns(View<int> region, std::size_t regions,
                                   const std::vector<View<int>>& flags,
                                   View<double> counts) {
  const std::size_t n = region.size();
  require(flags.size() <= 16, "there are too many flags");
  require(counts.empty() || counts.size() == n, "columns differ in length");
  for (const View<int>& flag : flags) {
    require(flag.size() == n, "columns differ in length");
  }
  return sum_by(n, regions << flags.size(), counts, [&](std::size_t i) {
    std::size_t at = static_cast<unsigned>(region[i]) - 1U;
    for (std::size_t j = flags.size(); j > 0; --j) {
      at = 2 * at + static_cast<std::size_t>(flags[j - 1][i] == 1);
    }
    return at;
  });
}

std::vector<double> tally_codes(View<int> codes, std::size_t size,
                                View<double> counts) {
  require(counts.empty() || counts.size() == codes.size(),
          "columns differ in length");
  return sum_by(codes.size(), size, counts, [&](std::size_t i) -> std::size_t {
    return static_cast<unsigned>(codes[i]) - 1U;
  });
}

std::array<double, 2> range_of(View<double> x) {
  double least = kInfinity;
  double most = -kInfinity;
  for (const double value : x) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  return {least, most};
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
