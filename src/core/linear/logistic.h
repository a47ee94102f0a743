#ifndef VOUCH_CORE_LINEAR_LOGISTIC_H
#define VOUCH_CORE_LINEAR_LOGISTIC_H

#include <vector>

#include "core/base/monitor.h"
#include "core/base/view.h"

namespace vouch {

// A feature's mean and standard deviation; a constant one has a scale of 1.
struct Standard {
  double centre;
  double scale;
};

Standard standardise(View<double> x);

// Weighted logistic regression of `sign` (1 or -1), with a ridge `penalty` on
// the standardised slopes. Gives the intercept, then the slopes in their units.
std::vector<double> fit_logistic(const Columns& x, View<double> sign,
                                 View<double> weight, double penalty,
                                 const Monitor& monitor);

std::vector<double> linear_scores(View<double> coefficients, const Columns& x);

}  // namespace vouch

#endif
