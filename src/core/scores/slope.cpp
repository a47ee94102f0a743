#include "core/scores/slope.h"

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

}  // namespace

double slope_of(const ScoredRows& all, View<unsigned> rows,
                Span<double> values) {
  std::vector<double> x;
  for (const unsigned row : rows) {
    // A score of 0 or 1 has no log-odds.
    const double score = std::clamp(all.score[row], 1e-12, 1 - 1e-12);
    x.push_back(std::log(score / (1 - score)));
  }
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

}  // namespace vouch
