#include "core/bounds/judge.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/bounds/gaffke.h"
#include "core/bounds/staircase.h"

namespace vouch {

namespace {

constexpr int kMostSteps = 2000;
constexpr int kHalvings = 12;

// Tests "E[z] is at least 0".
bool rejects(const Judged& judged, double ratio,
             const std::vector<Step>& steps) {
  const double least = -judged.verdicts.mirrored().reach(-ratio);
  const BoundedMean verdicts(judged.verdicts.excess(ratio), least,
                             judged.verdicts.reach(ratio));
  Terms residuals = judged.residuals.excess(ratio);
  residuals.push_back(
      {judged.residuals.reach(ratio) - judged.lambda * least, 1});
  for (const Step& step : steps) {
    const double limit = verdicts.upper(step.second);
    Terms terms = residuals;
    for (Term& term : terms) term.value += judged.lambda * limit;
    if (exponential_tail(terms) > step.first) return false;
  }
  return true;
}

}  // namespace

// The test need not be monotone in the ratio, so it walks down a grid that the
// sample's size alone fixes, and stops where it first fails to reject. For a
// mean it is monotone, so the last step may be halved.
double judged_upper(const Judged& judged, double start, double level) {
  const UnitSample& sample = judged.residuals;
  const double labelled = sample.moments(0).units;
  const double unlabelled = judged.verdicts.moments(0).units;
  if (labelled == 0 || unlabelled == 0 || !std::isfinite(start)) return start;
  const std::vector<Step> steps =
      staircase(level, 2 * std::sqrt(labelled / unlabelled));
  const double width = sample.most() - sample.least();
  const double spacing =
      (std::isfinite(width) ? width : 4) / (80 * std::sqrt(labelled));
  double limit = start;
  const double first = std::ceil(start / spacing) - 1;
  const auto passes = [&](double ratio) {
    return ratio > sample.least() && rejects(judged, ratio, steps);
  };
  for (int step = 0; step < kMostSteps; ++step) {
    const double ratio = (first - step) * spacing;
    if (!passes(ratio)) break;
    limit = std::min(limit, ratio);
  }
  for (int step = 1; judged.is_mean && step <= kHalvings; ++step) {
    const double ratio = limit - std::ldexp(spacing, -step);
    if (passes(ratio)) limit = ratio;
  }
  return limit;
}

}  // namespace vouch
