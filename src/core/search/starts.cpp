#include "core/search/starts.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "core/base/bisect.h"
#include "core/base/normal.h"

namespace vouch {

namespace {

constexpr double kFewestUnits = 20;
// With this many units, the guide's own errors count as much as its line.
constexpr double kHalfTrust = 500;

// The units between one cutoff and the one before, and their errors.
struct Bin {
  double odds;
  double units;
  double errors;
};
using Bins = std::vector<Bin>;

// A logistic line that corrects the log-odds of an error that a confidence
// states. It turns about odds of one in eight or so, and 0 and 0 is no change.
struct Line {
  double shift = 0;
  double tilt = 0;

  static double lever(const Bin& bin) { return bin.odds + 2; }
  double rate(const Bin& bin) const {
    return 1 / (1 + std::exp(-bin.odds - shift - tilt * lever(bin)));
  }
};

// Newton's method, with a normal prior about `prior` that steadies few units.
Line recalibrate(const Bins& bins, const Line& prior) {
  constexpr double kTiltPrecision = 4;
  Line line = prior;
  for (int turn = 0; turn < 15; ++turn) {
    double by_shift = prior.shift - line.shift;
    double by_tilt = kTiltPrecision * (prior.tilt - line.tilt);
    double shifts = 1;
    double cross = 0;
    double tilts = kTiltPrecision;
    for (const Bin& bin : bins) {
      if (bin.units <= 0) continue;
      const double rate = line.rate(bin);
      const double excess = bin.errors - bin.units * rate;
      const double variance = bin.units * rate * (1 - rate);
      const double lever = Line::lever(bin);
      by_shift += excess;
      by_tilt += excess * lever;
      shifts += variance;
      cross += variance * lever;
      tilts += variance * lever * lever;
    }
    const double scale = shifts * tilts - cross * cross;
    const double shift = (tilts * by_shift - cross * by_tilt) / scale;
    const double tilt = (shifts * by_tilt - cross * by_shift) / scale;
    const double step = std::max(1.0, std::abs(shift) + 3 * std::abs(tilt));
    line = {line.shift + shift / step, line.tilt + tilt / step};
  }
  return line;
}

Bins empty_bins(View<double> cutoffs) {
  Bins bins;
  double before = 1;
  for (const double cutoff : cutoffs) {
    const double doubt = std::clamp(1 - (before + cutoff) / 2, 0.001, 0.999);
    bins.push_back({std::log(doubt / (1 - doubt)), 0, 0});
    before = cutoff;
  }
  return bins;
}

// Adds the cell that begins at `first`, `times` over.
void add_cell(Bins& bins, View<double> units, View<double> errors,
              std::size_t first, double times) {
  for (std::size_t j = 0; j < bins.size(); ++j) {
    const std::size_t at = first + j;
    bins[j].units += times * (units[at] - (j > 0 ? units[at - 1] : 0));
    bins[j].errors += times * (errors[at] - (j > 0 ? errors[at - 1] : 0));
  }
}

// One start goes where a pass is likeliest. If that pass is all but sure, some
// of delta can be spared for a second start, past any bump in the errors that
// would stop the first. A cell with little hope leaves most of its share to the
// others.
void place_starts(const Bins& bins, const Line& line, double size,
                  const StartGoal& goal, double* shares) {
  const double trust = size / (size + kHalfTrust);
  // The guide's own noise adds to the test's.
  const double spread = std::sqrt(1 + goal.ratio);
  double units = 0;
  double errors = 0;
  double surest = -kInfinity;
  double widest = -kInfinity;
  std::size_t first = 0;
  std::size_t second = 0;
  for (std::size_t j = 0; j < bins.size(); ++j) {
    const Bin& bin = bins[j];
    units += goal.ratio * bin.units;
    errors += goal.ratio *
              (trust * bin.errors + (1 - trust) * bin.units * line.rate(bin));
    if (bin.units <= 0) continue;
    const double margin = (goal.alpha * units - errors - 0.5) /
                              std::sqrt(units * goal.alpha * (1 - goal.alpha)) -
                          goal.critical;
    const double reach = units * std::cbrt(normal_cdf(margin / spread));
    if (margin > surest) first = j;
    if (reach > widest) second = j;
    surest = std::max(surest, margin);
    widest = std::max(widest, reach);
  }
  const double hope = normal_cdf(surest / spread);
  const double share = std::clamp(2 * hope, 0.2, 1.0);
  const double spare = 0.4 * std::pow(hope, 4);
  shares[first] += share * (1 - spare);
  shares[second] += share * spare;
}

}  // namespace

std::vector<double> start_shares(View<double> cutoffs, View<double> units,
                                 View<double> errors, const StartGoal& goal,
                                 const Monitor& monitor) {
  const std::size_t steps = cutoffs.size();
  require(
      steps > 0 && units.size() % steps == 0 && errors.size() == units.size(),
      "counts differ in length");
  const Bins empty = empty_bins(cutoffs);
  Bins all = empty;
  for (std::size_t first = 0; first < units.size(); first += steps)
    add_cell(all, units, errors, first, 1);
  std::vector<double> shares(units.size());
  for (std::size_t first = 0; first < units.size(); first += steps) {
    const double size = units[first + steps - 1];
    if (size < kFewestUnits) continue;
    monitor(0);
    Bins own = empty;
    add_cell(own, units, errors, first, 1);
    // A cell's line leans on the one that the other cells share.
    Bins others = all;
    add_cell(others, units, errors, first, -1);
    const Line line = recalibrate(own, recalibrate(others, {}));
    place_starts(own, line, size, goal, &shares[first]);
  }
  return shares;
}

}  // namespace vouch
