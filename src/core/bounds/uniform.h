#ifndef VOUCH_CORE_BOUNDS_UNIFORM_H
#define VOUCH_CORE_BOUNDS_UNIFORM_H

#include <functional>

#include "core/bounds/binomial.h"
#include "core/bounds/planning.h"

// Bounds that hold for every hypothesis of a class at once (thesis, chapter 5).

namespace vouch {

struct Capacity {
  // The log of the most ways in which the class can label this many rows.
  std::function<double(double)> log_growth;
  // Is the growth function the number of hypotheses?
  bool finite = false;
  // For thresholds on a line, how many directions they may face; else 0.
  int directions = 0;
};

// The thesis's eps_UC: by its formula with `constant`, or, where that is NaN,
// by a proved two-sided bound.
double uniform_deviation(const Capacity& capacity, double rows, double delta,
                         double constant);

// Limits, each at `level`, for a hypothesis chosen on these same n rows.
Limits uniform_limits(const Capacity& capacity, double k, double n,
                      double level);
Certifies uniform_test(const Capacity& capacity, double level);

struct MassBound {
  double mass_lower;
  double upper;
};

// `inside` of the `unlabelled` rows are in the region, and a near-best
// hypothesis differs from the fitted one on at most `differing` of them.
MassBound sharp_decisiveness(double approx_error, double differing,
                             double inside, double unlabelled, double level);

// The form of Theorems 3 and 4: a bound on P(wrong and in the region), over
// Hoeffding's lower bound on the region's mass at `level`.
MassBound over_mass(double joint_error, double inside, double unlabelled,
                    double level);

}  // namespace vouch

#endif
