#include "core/scores/ranking.h"

#include <algorithm>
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

// Rows in order of their scores, with the mass of non-events and of events.
struct Ranking {
  std::vector<Ranked> sorted;
  std::array<double, 2> total{};

  Ranking(const ScoredRows& all, View<unsigned> rows) {
    sorted.reserve(rows.size());
    for (const unsigned row : rows) {
      sorted.emplace_back(all.score[row], row);
      total[all.event[row] == 1] += all.mass(row);
    }
    sort_by(sorted.data(), sorted.size(),
            [](const auto& x) { return x.score(); });
  }

  bool has_both() const { return total[0] > 0 && total[1] > 0; }
};

}  // namespace

double ks_of(const ScoredRows& all, View<unsigned> rows, Span<double> values) {
  const Ranking ranking(all, rows);
  if (!ranking.has_both()) return std::nan("");
  const auto& [sorted, total] = ranking;
  std::array<double, 2> share{};
  std::array<double, 2> widest{};
  std::size_t cut = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const bool event = all.event[sorted[i].row] == 1;
    share[event] += all.mass(sorted[i].row) / total[event];
    const bool last =
        i + 1 == sorted.size() || sorted[i + 1].score() != sorted[i].score();
    // Of gaps that differ only by rounding, the first is kept.
    if (last && std::abs(share[0] - share[1]) >
                    std::abs(widest[0] - widest[1]) + 1e-12) {
      widest = share;
      cut = i + 1;
    }
  }
  const double gap = std::min(std::abs(widest[0] - widest[1]), 1.0);
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const bool event = all.event[sorted[i].row] == 1;
    const double sign = (widest[0] >= widest[1]) == event ? -1 : 1;
    const double rarity = (total[0] + total[1]) / total[event];
    values[sorted[i].row] =
        gap + sign * rarity * ((i < cut ? 1 : 0) - widest[event]);
  }
  return gap;
}

double auc_of(const ScoredRows& all, View<unsigned> rows, Span<double> values) {
  const Ranking ranking(all, rows);
  if (!ranking.has_both()) return std::nan("");
  const auto& [sorted, total] = ranking;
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

std::vector<double> delong_errors(const ScoredRows& all, View<int> cells,
                                  View<double> estimates) {
  struct Class {
    double n = 0;
    double squares = 0;

    double spread() const {
      return n > 1 ? squares * n / (n - 1) : std::nan("");
    }
  };
  std::vector<std::array<Class, 2>> classes(estimates.size());
  for (unsigned row = 0; row < cells.size(); ++row) {
    if (!is_code(cells[row], estimates.size())) continue;
    Class& own = classes[cells[row] - 1][all.event[row] == 1];
    const double gap = all.score[row] - estimates[cells[row] - 1];
    own.n += all.mass(row);
    own.squares += all.mass(row) * gap * gap;
  }
  std::vector<double> errors;
  errors.reserve(classes.size());
  for (const auto& [others, events] : classes) {
    errors.push_back(std::sqrt(others.spread() + events.spread()) /
                     (others.n + events.n));
  }
  return errors;
}

}  // namespace vouch
