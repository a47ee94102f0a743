#include "core/search/forecast.h"

#include <algorithm>
#include <cmath>

#include "core/base/normal.h"

namespace vouch {

namespace {
// How far, as a share of itself, a rule's error strays from the expected one.
constexpr double kStray = 0.3;
// The part of the worst-case luck of a search that a rule is charged with.
constexpr double kCaution = 0.3;
}  // namespace

Forecast::Rate Forecast::rate(const Candidate& candidate, double lean) const {
  const Tally& tally = candidate.tally;
  const double seen = tally.errors / tally.rows;
  const double expected = tally.expected / tally.rows;
  const double noise = std::max(seen, goal_.alpha / 2) / tally.rows;
  const double stray = std::pow(kStray * std::max(expected, goal_.alpha), 2);
  const double trust = stray / (stray + noise);
  const double variance = trust * noise;
  return {expected + trust * (seen - expected) +
              lean * kCaution * std::sqrt(2 * candidate.freedom * variance),
          variance};
}

double Forecast::margin(const Candidate& candidate, double lean) const {
  const double alpha = goal_.alpha;
  const double rows = candidate.tally.rows * goal_.test_ratio;
  const Rate error = rate(candidate, lean);
  const double passing = alpha - 0.5 / rows -
                         goal_.critical * std::sqrt(alpha * (1 - alpha) / rows);
  return (passing - error.mean) /
         std::sqrt(error.variance + std::max(error.mean, alpha / 4) / rows);
}

double Forecast::promise(const Candidate& candidate) const {
  return candidate.tally.rows * normal_cdf(margin(candidate));
}

Objective Forecast::surplus(double price, double lean) const {
  return [this, price, lean](const Candidate& candidate) {
    return lean * candidate.tally.rows * (price - rate(candidate, lean).mean);
  };
}

Objective Forecast::excess() const {
  return [this](const Candidate& candidate) {
    const double allowed = goal_.alpha * candidate.tally.rows;
    return candidate.tally.errors - allowed -
           kCaution * std::sqrt(2 * candidate.freedom * allowed);
  };
}

Objective Forecast::clarity(double bar) const {
  return [this, bar](const Candidate& candidate) {
    return (rate(candidate, -1).mean - bar) *
           std::sqrt(candidate.tally.rows * goal_.test_ratio / bar);
  };
}

Objective Forecast::evidence(double bar) {
  return [bar](const Candidate& candidate) {
    const Tally& tally = candidate.tally;
    const auto part = [&](double seen, double chance) {
      return seen > 0 ? seen * std::log(seen / (chance * tally.rows)) : 0;
    };
    const double ratio =
        part(tally.errors, bar) + part(tally.rows - tally.errors, 1 - bar);
    return (tally.errors > bar * tally.rows ? ratio : 0) - candidate.freedom;
  };
}

}  // namespace vouch
