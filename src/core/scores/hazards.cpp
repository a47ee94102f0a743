#include "core/scores/hazards.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>

#include "core/base/prefetch.h"

namespace vouch {
namespace {

// The logs of the hazard ratios between the two ends of the marks.
constexpr std::array<double, 12> kSlopes = {
    -4, -2, -1, -0.5, -0.25, -0.125, 0.125, 0.25, 0.5, 1, 2, 4};
using BySlope = std::array<double, kSlopes.size()>;

// Some rows' mass, and the sum of their hazard ratios under each slope.
struct Pool {
  double mass = 0;
  BySlope hazard{};

  void add(double more, const BySlope& ratios) {
    mass += more;
    for (std::size_t k = 0; k < ratios.size(); ++k)
      hazard[k] += more * ratios[k];
  }

  void add(const Pool& other) {
    mass += other.mass;
    for (std::size_t k = 0; k < hazard.size(); ++k)
      hazard[k] += other.hazard[k];
  }
};

// Marks take few values, so each one's ratios are worked out once.
const BySlope& ratios_at(double mark, std::map<double, BySlope>& known) {
  const auto [place, is_new] = known.try_emplace(mark);
  if (is_new) {
    for (std::size_t k = 0; k < kSlopes.size(); ++k)
      place->second[k] = std::exp(kSlopes[k] * mark);
  }
  return place->second;
}

// The rows that ended are charged the mean hazard of those that could have.
BySlope charge(double ended, const Pool& at_risk) {
  BySlope costs{};
  if (ended == 0) return costs;
  for (std::size_t k = 0; k < costs.size(); ++k)
    costs[k] = ended * std::log(at_risk.hazard[k] / at_risk.mass);
  return costs;
}

}  // namespace

double hazard_evidence(const FollowedRows& rows, View<double> mark) {
  std::map<double, BySlope> ratios;
  // A row that leaves otherwise at a tied time was at risk for some of that
  // time. The cost is counted without it and with it, and the greater is paid.
  BySlope without{};
  BySlope with{};
  Pool at_risk;
  Pool leaving;
  double ended = 0;
  double marks = 0;
  for (std::size_t place = rows.places(); place-- > 0;) {
    if (place >= kAhead) prefetch(&mark[rows.at(place - kAhead)]);
    const std::size_t row = rows.at(place);
    const double mass = rows.mass_of(row);
    const bool ends = !rows.is_known(place);
    (ends ? at_risk : leaving).add(mass, ratios_at(mark[row], ratios));
    ended += ends ? mass : 0;
    marks += ends ? mass * mark[row] : 0;
    if (rows.is_tied(place)) continue;
    const BySlope alone = charge(ended, at_risk);
    at_risk.add(leaving);
    const BySlope joined = leaving.mass > 0 ? charge(ended, at_risk) : alone;
    for (std::size_t k = 0; k < kSlopes.size(); ++k) {
      without[k] += alone[k];
      with[k] += joined[k];
    }
    leaving = {};
    ended = 0;
    if (rows.starts_cell(place)) at_risk = {};
  }
  double evidence = 0;
  for (std::size_t k = 0; k < kSlopes.size(); ++k)
    evidence += std::exp(kSlopes[k] * marks - std::max(without[k], with[k]));
  return evidence / kSlopes.size();
}

}  // namespace vouch
