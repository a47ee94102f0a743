#include "core/scores/sweep.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace vouch {

Sweep sweep_scores(const ScoredRows& rows, View<int> order, View<int> cell,
                   std::size_t cells) {
  Sweep sweep{{}, {}, {}, std::vector<int>(cells)};
  for (auto* column : {&sweep.score, &sweep.events, &sweep.others})
    column->reserve(order.size());
  std::array<double, 2> mass{};
  int current = 0;
  for (const int place : order) {
    require(is_code(place, cell.size()) && is_code(cell[place - 1], cells),
            "a sorted row has no cell");
    const auto row = static_cast<unsigned>(place - 1);
    const bool fresh = cell[row] != current;
    if (fresh) mass = {};
    current = cell[row];
    mass[rows.event[row] == 1] += rows.mass(row);
    if (fresh || rows.score[row] != sweep.score.back()) {
      sweep.score.push_back(rows.score[row]);
      sweep.events.push_back(0);
      sweep.others.push_back(0);
      ++sweep.size[current - 1];
    }
    sweep.others.back() = mass[0];
    sweep.events.back() = mass[1];
  }
  return sweep;
}

std::vector<double> count_flags(const SweepView& sweep,
                                View<double> threshold) {
  const std::size_t cells = sweep.size.size();
  std::vector<std::size_t> start(cells + 1);
  std::partial_sum(sweep.size.begin(), sweep.size.end(), start.begin() + 1);
  require(cells > 0 && start.back() == sweep.score.size() &&
              start.back() == sweep.events.size() &&
              start.back() == sweep.others.size(),
          "a sweep's columns differ in length");
  std::vector<double> masses;
  masses.reserve(4 * threshold.size());
  for (std::size_t i = 0; i < threshold.size(); ++i) {
    const std::size_t begin = start[i % cells];
    const std::size_t end = start[i % cells + 1];
    const double* scores = sweep.score.begin();
    const auto cut = static_cast<std::size_t>(
        std::upper_bound(scores + begin, scores + end, threshold[i]) - scores);
    const auto up_to = [=](View<double> sums, std::size_t place) {
      return place > begin ? sums[place - 1] : 0;
    };
    const double others = up_to(sweep.others, cut);
    const double events = up_to(sweep.events, cut);
    masses.insert(masses.end(),
                  {others, events, up_to(sweep.others, end) - others,
                   up_to(sweep.events, end) - events});
  }
  return masses;
}

}  // namespace vouch
