#include "core/scores/calibration.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace vouch {

namespace {

struct Line {
  double intercept = 0;
  double slope = 0;

  double chance(double x) const {
    return 1 / (1 + std::exp(-intercept - slope * x));
  }
};

// The gradient and the information of the likelihood.
struct Derivatives {
  double mass = 0;
  double by_intercept = 0;
  double by_slope = 0;
  double weight = 0;
  double weight_x = 0;
  double weight_xx = 0;

  double determinant() const {
    return weight * weight_xx - weight_x * weight_x;
  }
  Line solve(double first, double second) const {
    return {(weight_xx * first - weight_x * second) / determinant(),
            (weight * second - weight_x * first) / determinant()};
  }
};

Derivatives derivatives(const ScoredRows& all, View<unsigned> rows,
                        const std::vector<double>& x, const Line& line) {
  Derivatives sums;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double mass = all.mass(rows[i]);
    const double chance = line.chance(x[i]);
    const double residual = mass * (all.event[rows[i]] - chance);
    const double weight = mass * chance * (1 - chance);
    sums.mass += mass;
    sums.by_intercept += residual;
    sums.by_slope += residual * x[i];
    sums.weight += weight;
    sums.weight_x += weight * x[i];
    sums.weight_xx += weight * x[i] * x[i];
  }
  return sums;
}

std::vector<double> log_odds(const ScoredRows& all, View<unsigned> rows) {
  std::vector<double> x;
  for (const unsigned row : rows) {
    // A score of 0 or 1 has no log-odds.
    const double score = std::clamp(all.score[row], 1e-12, 1 - 1e-12);
    x.push_back(std::log(score / (1 - score)));
  }
  return x;
}

struct Totals {
  double mass = 0;
  double events = 0;

  bool has_both() const { return events > 0 && events < mass; }
};

Totals totals_of(const ScoredRows& all, View<unsigned> rows) {
  Totals totals;
  for (const unsigned row : rows) {
    totals.mass += all.mass(row);
    totals.events += all.mass(row) * all.event[row];
  }
  return totals;
}

}  // namespace

double slope_of(const ScoredRows& all, View<unsigned> rows,
                Span<double> values) {
  const std::vector<double> x = log_odds(all, rows);
  Line line;
  for (int turn = 0; turn < 50; ++turn) {
    const Derivatives sums = derivatives(all, rows, x, line);
    if (!(sums.determinant() > 1e-12 * sums.weight * sums.weight_xx)) break;
    const Line move = sums.solve(sums.by_intercept, sums.by_slope);
    line = {line.intercept + move.intercept, line.slope + move.slope};
    if (std::abs(move.intercept) + std::abs(move.slope) > 1e-10) continue;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double residual = all.event[rows[i]] - line.chance(x[i]);
      values[rows[i]] =
          line.slope + sums.mass * sums.solve(residual, residual * x[i]).slope;
    }
    return line.slope;
  }
  return std::nan("");
}

double intercept_of(const ScoredRows& all, View<unsigned> rows,
                    Span<double> values) {
  if (!totals_of(all, rows).has_both()) return std::nan("");
  const std::vector<double> x = log_odds(all, rows);
  Line line{0, 1};
  // The root lies between these. A step that leaves them is replaced by a
  // halving.
  double low = -80;
  double high = 80;
  for (int turn = 0; turn < 200; ++turn) {
    const Derivatives sums = derivatives(all, rows, x, line);
    const double move = sums.by_intercept / sums.weight;
    if (std::abs(move) <= 1e-10) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const double residual = all.event[rows[i]] - line.chance(x[i]);
        values[rows[i]] = line.intercept + sums.mass * residual / sums.weight;
      }
      return line.intercept;
    }
    (sums.by_intercept > 0 ? low : high) = line.intercept;
    const double next = line.intercept + move;
    line.intercept = next > low && next < high ? next : (low + high) / 2;
  }
  return std::nan("");
}

double scaled_brier_of(const ScoredRows& all, View<unsigned> rows,
                       Span<double> values) {
  const Totals totals = totals_of(all, rows);
  if (!totals.has_both()) return std::nan("");
  const auto loss = [&](unsigned row, double chance) {
    return (all.event[row] - chance) * (all.event[row] - chance);
  };
  const double share = totals.events / totals.mass;
  const double blind = share * (1 - share);
  double ratio = 0;
  for (const unsigned row : rows) {
    ratio += all.mass(row) * loss(row, all.score[row]) / (totals.mass * blind);
  }
  for (const unsigned row : rows) {
    values[row] =
        1 - ratio -
        (loss(row, all.score[row]) - ratio * loss(row, share)) / blind;
  }
  return 1 - ratio;
}

}  // namespace vouch
