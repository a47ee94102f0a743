#include "core/scores/bands.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/base/sort.h"

namespace vouch {

namespace {

// The highest score of each band, and of an empty one the last before it.
template <typename Item, typename Score, typename Count>
std::vector<double> band_ends(std::vector<Item> items, const Score& score,
                              const Count& count, std::size_t bands) {
  sort_by(items.data(), items.size(), score);
  double total = 0;
  for (const Item& item : items) total += count(item);
  std::vector<double> ends(bands, std::nan(""));
  double reached = 0;
  for (std::size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    double tied = 0;
    for (; end < items.size() && score(items[end]) == score(items[begin]);
         ++end)
      tied += count(items[end]);
    reached += tied;
    const double place =
        static_cast<double>(bands) * ((reached - tied / 2) / total);
    ends.at(static_cast<std::size_t>(std::max(std::ceil(place), 1.0)) - 1) =
        score(items[begin]);
  }
  for (std::size_t i = 1; i < bands; ++i)
    ends[i] = std::fmax(ends[i], ends[i - 1]);
  return ends;
}

std::vector<double> ends_in(View<double> score, View<double> counts,
                            View<unsigned> rows, std::size_t bands) {
  if (counts.empty()) {
    std::vector<double> items;
    items.reserve(rows.size());
    for (const unsigned row : rows) items.push_back(score[row]);
    return band_ends(
        std::move(items), [](double x) { return x; },
        [](double) { return 1.0; }, bands);
  }
  using Item = std::pair<double, double>;
  std::vector<Item> items;
  items.reserve(rows.size());
  for (const unsigned row : rows) items.emplace_back(score[row], counts[row]);
  return band_ends(
      std::move(items), [](const Item& x) { return x.first; },
      [](const Item& x) { return x.second; }, bands);
}

}  // namespace

void quantile_bands(View<double> score, View<double> counts,
                    View<unsigned> rows, std::size_t bands, Span<int> band) {
  const std::vector<double> ends = ends_in(score, counts, rows, bands);
  for (const unsigned row : rows) {
    const auto passed = [&](double end) { return !(score[row] <= end); };
    band[row] = static_cast<int>(
        std::partition_point(ends.begin(), ends.end(), passed) - ends.begin() +
        1);
  }
}

}  // namespace vouch
