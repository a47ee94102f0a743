#include "core/scores/bands.h"

#include <cmath>
#include <vector>

#include "core/base/sort.h"

namespace vouch {

void quantile_bands(View<double> score, View<double> counts,
                    View<unsigned> rows, std::size_t bands, Span<int> band) {
  const auto count = [&](unsigned row) {
    return counts.empty() ? 1 : counts[row];
  };
  std::vector<unsigned> sorted(rows.begin(), rows.end());
  sort_by(sorted.data(), sorted.size(),
          [&](unsigned row) { return score[row]; });
  double total = 0;
  for (const unsigned row : rows) total += count(row);
  double reached = 0;
  for (std::size_t begin = 0, end = 0; begin < sorted.size(); begin = end) {
    double tied = 0;
    for (; end < sorted.size() && score[sorted[end]] == score[sorted[begin]];
         ++end)
      tied += count(sorted[end]);
    reached += tied;
    const double place =
        static_cast<double>(bands) * ((reached - tied / 2) / total);
    for (std::size_t i = begin; i < end; ++i)
      band[sorted[i]] = static_cast<int>(std::ceil(place));
  }
}

}  // namespace vouch
