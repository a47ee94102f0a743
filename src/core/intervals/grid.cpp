#include "core/intervals/grid.h"

#include <algorithm>
#include <cmath>

#include "core/tally/answers.h"

namespace vouch {

void grid_cells(const Columns& x, View<double> low, View<double> high,
                View<double> cells, Span<int> cell) {
  require(row_count(x) == cell.size() && low.size() == x.size() &&
              high.size() == x.size() && cells.size() == x.size(),
          "the grid and the features do not match");
  std::fill(cell.begin(), cell.end(), 1);
  double stride = 1;
  for (std::size_t j = 0; j < x.size(); ++j) {
    require(cells[j] >= 1 && stride * cells[j] < 2e9, "too many cells");
    for (std::size_t i = 0; i < cell.size(); ++i) {
      if (cell[i] == kMissing || !(x[j][i] >= low[j] && x[j][i] <= high[j])) {
        cell[i] = kMissing;
        continue;
      }
      const double place = (x[j][i] - low[j]) / (high[j] - low[j]) * cells[j];
      if (place > 1) {
        cell[i] += static_cast<int>(stride *
                                    (std::min(std::ceil(place), cells[j]) - 1));
      }
    }
    stride *= cells[j];
  }
}

Limits algorithm_one_limits(double k, double n, double total, double cells,
                            double delta) {
  const double mass_error =
      std::sqrt(std::log(4 * cells / delta) / (2 * total));
  if (n / total <= mass_error) return {0, 1};
  const double half = 2 * mass_error / (n / total - mass_error);
  return {std::max(0.0, k / n - half), std::min(1.0, k / n + half)};
}

}  // namespace vouch
