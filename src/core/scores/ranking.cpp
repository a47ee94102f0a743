#include "core/scores/ranking.h"

#include <array>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <vector>

#include "core/base/sort.h"

namespace vouch {

namespace {

// A score and its row, in twelve bytes where a pair would take sixteen.
struct Ranked {
  std::array<unsigned char, sizeof(double)> bytes{};
  unsigned row = 0;

  Ranked() = default;
  Ranked(double x, unsigned place) : row(place) {
    std::memcpy(bytes.data(), &x, sizeof x);
  }

  double score() const {
    double x = 0;
    std::memcpy(&x, bytes.data(), sizeof x);
    return x;
  }
};

}  // namespace

double auc_of(const ScoredRows& all, View<unsigned> rows, Span<double> values) {
  std::vector<Ranked> sorted;
  sorted.reserve(rows.size());
  std::array<double, 2> total{};
  for (const unsigned row : rows) {
    sorted.emplace_back(all.score[row], row);
    total[all.event[row] == 1] += all.mass(row);
  }
  if (!(total[0] > 0 && total[1] > 0)) return std::nan("");
  sort_by(sorted.data(), sorted.size(),
          [](const auto& x) { return x.score(); });
  std::array<double, 2> below{};
  double auc = 0;
  for (std::size_t begin = 0, end = 0; begin < sorted.size(); begin = end) {
    std::array<double, 2> tied{};
    for (; end < sorted.size() && sorted[end].score() == sorted[begin].score();
         ++end) {
      tied[all.event[sorted[end].row] == 1] += all.mass(sorted[end].row);
    }
    const std::array<double, 2> wins = {1 - (below[1] + tied[1] / 2) / total[1],
                                        (below[0] + tied[0] / 2) / total[0]};
    for (std::size_t i = begin; i < end; ++i) {
      values[sorted[i].row] = wins[all.event[sorted[i].row] == 1];
    }
    auc += tied[1] * wins[1];
    below = {below[0] + tied[0], below[1] + tied[1]};
  }
  auc /= total[1];
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double rarity =
        (total[0] + total[1]) / total[all.event[rows[i]] == 1];
    values[rows[i]] = auc + rarity * (values[rows[i]] - auc);
  }
  return auc;
}

}  // namespace vouch
