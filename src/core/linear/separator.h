#ifndef VOUCH_CORE_LINEAR_SEPARATOR_H
#define VOUCH_CORE_LINEAR_SEPARATOR_H

#include <vector>

#include "core/base/monitor.h"
#include "core/base/view.h"

namespace vouch {

// Coefficients whose score is positive for a `sign` of 1, and not for -1, on
// all but a few rows. Finding the very fewest is NP-hard, and no bound needs
// it.
std::vector<double> fit_separator(const Columns& x, View<double> sign,
                                  const Monitor& monitor);

}  // namespace vouch

#endif
