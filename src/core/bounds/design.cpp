#include "core/bounds/design.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/root.h"
#include "core/bounds/binomial.h"

#include <Rmath.h>

namespace vouch {

namespace {

double student(double level, double degrees) {
  return Rf_qt(level, degrees, 0, 0);
}

double normal(double level) { return Rf_qnorm5(level, 0, 1, 0, 0); }

bool has_spread(const UnitSample& sample, const Design& design) {
  return design.std_error > 1e-9 * std::abs(sample.estimate());
}

// The exact margin, at the number of independent rows that would be as precise.
double share_margin(const UnitSample& sample, const Design& design,
                    double level) {
  const double share = sample.estimate() - sample.least();
  const double ratio =
      student(level, std::max(design.rows - 1, design.degrees)) /
      student(level, design.degrees);
  const double rows =
      share * (1 - share) * std::pow(ratio / design.std_error, 2);
  return effective_upper(share, rows, level) - share;
}

double usual_margin(const UnitSample& sample, const Design& design,
                    const Unseen& unseen, double level) {
  const double estimate = sample.estimate();
  if (!has_spread(sample, design))
    return approximate_upper(sample, unseen, level) - estimate;
  const double t = student(level, design.degrees);
  const Moments sums = sample.moments(estimate);
  // The spread that approximate_upper() works with.
  const double own =
      std::sqrt(sums.second * sums.units / (sums.units + 1)) / sums.den;
  if (design.shape == Shape::kSymmetric || !(own > 0))
    return t * design.std_error;
  const double margin = (approximate_upper(sample, unseen, level) - estimate) *
                        design.std_error / own;
  if (design.shape == Shape::kShare) {
    // Korn and Graubard's is too short where the heavy rows show no error. In
    // other samples the two are close, and theirs stands.
    return std::max(share_margin(sample, design, level), 0.9 * margin);
  }
  return margin + (t - normal(level)) * design.std_error;
}

// The units that show an error, or a difference. It is infinite for values that
// vary in every unit, since those cannot be counted.
double units_showing(const UnitSample& sample, const Design& design) {
  if (design.shape == Shape::kShare) return sample.units_above(sample.least());
  if (!has_spread(sample, design)) return 0;
  const double nonzero =
      sample.units_above(0) + sample.mirrored().units_above(0);
  return nonzero < sample.size() && std::isfinite(sample.most())
             ? nonzero
             : std::numeric_limits<double>::infinity();
}

// Where few units show an error, a whole unit of errors may have been missed.
// This is the margin for none in so many, halved for each one that was seen.
double least_margin(const UnitSample& sample, const Design& design,
                    double level) {
  const double showing = units_showing(sample, design);
  if (std::isinf(showing)) return 0;
  // Where the units are uneven, one that was missed may be a large one.
  const double weight =
      std::max(design.unseen_weight, sample.size() / sample.effective_units());
  const double missed =
      -std::expm1(std::log(level) * weight / (design.degrees + 1));
  return (sample.most() - sample.estimate()) * missed / std::exp2(showing);
}

}  // namespace

double effective_upper(double share, double trials, double level) {
  // With so few trials the limit is 1 to every digit, and qbeta() would warn.
  if (!(trials * (1 - share) > 0.01)) return 1;
  return exact_upper(trials * share, trials, level);
}

double design_upper(const UnitSample& sample, const Design& design,
                    const Unseen& unseen, double level) {
  const double estimate = sample.estimate();
  if (!(estimate < sample.most() && design.degrees >= 1)) return sample.most();
  if (std::isinf(design.degrees)) return estimate;
  // At a half, Student's quantile is 0.
  const double used = std::min(level, 0.499);
  const double margin = std::max(usual_margin(sample, design, unseen, used),
                                 least_margin(sample, design, used));
  return std::min(sample.most(), estimate + margin);
}

double design_p_value(const UnitSample& sample, const Design& design,
                      const Unseen& unseen, double ratio) {
  constexpr double kLeast = -8;
  constexpr double kMost = -0.003;
  // In these units the root is found to a millionth of the margin.
  constexpr double kUnit = 1e3;
  const double gap = ratio - sample.estimate();
  const auto level_at = [](double z) { return Rf_pnorm5(z, 0, 1, 1, 0); };
  const auto excess = [&](double z) {
    return design_upper(sample, design, unseen, level_at(z)) - ratio;
  };
  if (!(excess(kMost) <= 0)) return 1;
  if (excess(kLeast) <= 0) return level_at(kLeast);
  const double guess = std::clamp(-gap / design.std_error, kLeast, kMost);
  return level_at(
      falling_root([&](double z) { return excess(z) / gap / kUnit; }, guess,
                   -guess * kUnit, kLeast, kMost));
}

}  // namespace vouch
