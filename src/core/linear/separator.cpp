#include "core/linear/separator.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "core/linear/logistic.h"

namespace vouch {

namespace {

struct Candidate {
  std::vector<double> coefficients;
  std::vector<double> scores;
  std::size_t errors = 0;
};

Candidate assess(std::vector<double> coefficients, const Columns& x,
                 View<double> sign) {
  Candidate candidate{std::move(coefficients), {}};
  candidate.scores = linear_scores(candidate.coefficients, x);
  for (std::size_t i = 0; i < sign.size(); ++i) {
    if ((candidate.scores[i] > 0) != (sign[i] > 0)) ++candidate.errors;
  }
  return candidate;
}

// A few wrong labels far from the boundary tilt a logistic fit, so each round
// fits again without the rows that the last one got wrong.
Candidate trimmed_logistic(const Columns& x, View<double> sign,
                           const Monitor& monitor) {
  std::vector<double> weight(sign.size(), 1);
  Candidate best;
  for (int round = 0; round < 4; ++round) {
    Candidate next =
        assess(fit_logistic(x, sign, weight, round == 0 ? 1e-2 : 1e-5, monitor),
               x, sign);
    for (std::size_t i = 0; i < sign.size(); ++i) {
      // The second round keeps the near misses, which place the boundary.
      weight[i] = sign[i] * next.scores[i] > (round < 2 ? -2 : 0) ? 1 : 0;
    }
    if (round == 0 || next.errors < best.errors) best = std::move(next);
  }
  return best;
}

// The step along a direction that leaves the fewest errors.
double best_step(const Candidate& from, const std::vector<double>& slope,
                 View<double> sign) {
  std::vector<std::pair<double, int>> crossings;
  for (std::size_t i = 0; i < sign.size(); ++i) {
    if (slope[i] == 0) continue;
    crossings.emplace_back(-from.scores[i] / slope[i],
                           slope[i] * sign[i] > 0 ? -1 : 1);
  }
  std::sort(crossings.begin(), crossings.end());
  double step = crossings.empty() ? 0 : crossings[0].first - 1;
  int change = 0;
  int least = 0;
  for (std::size_t i = 0; i < crossings.size(); ++i) {
    change += crossings[i].second;
    const double here = crossings[i].first;
    const double next =
        i + 1 < crossings.size() ? crossings[i + 1].first : here + 2;
    if (next > here && change < least) {
      least = change;
      step = (here + next) / 2;
    }
  }
  return step;
}

// Moves the intercept (axis 0), or turns one slope about the feature's mean.
Candidate along_axis(const Candidate& from, std::size_t axis, const Columns& x,
                     View<double> sign) {
  std::vector<double> direction(x.size() + 1);
  direction[axis] = 1;
  if (axis > 0) direction[0] = -standardise(x[axis - 1]).centre;
  const double step = best_step(from, linear_scores(direction, x), sign);
  for (std::size_t j = 0; j < direction.size(); ++j) {
    direction[j] = from.coefficients[j] + step * direction[j];
  }
  return assess(std::move(direction), x, sign);
}

}  // namespace

std::vector<double> fit_separator(const Columns& x, View<double> sign,
                                  const Monitor& monitor) {
  constexpr int kSweeps = 10;
  Candidate best = trimmed_logistic(x, sign, monitor);
  for (int sweep = 0; sweep < kSweeps && best.errors > 0; ++sweep) {
    const std::size_t before = best.errors;
    for (std::size_t axis = 0; axis <= x.size(); ++axis) {
      monitor(static_cast<double>(sweep) / kSweeps);
      Candidate next = along_axis(best, axis, x, sign);
      if (next.errors < best.errors) best = std::move(next);
    }
    if (best.errors == before) break;
  }
  return best.coefficients;
}

}  // namespace vouch
