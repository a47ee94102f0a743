#ifndef VOUCH_CORE_SEARCH_STARTS_H
#define VOUCH_CORE_SEARCH_STARTS_H

#include <vector>

#include "core/base/monitor.h"
#include "core/base/view.h"

// Where a chain of tests along the cutoffs should start, going by a guide: rows
// other than those that are tested. It bears on power only.

namespace vouch {

struct StartGoal {
  double alpha;
  // The normal quantile that a test must pass.
  double critical;
  // The units that will be tested, for each unit of the guide.
  double ratio;
};

// `cutoffs` fall. `units` and `errors` hold what the guide answers at each, for
// one cell after another. Returns their shares of delta in that order, to
// scale. A cell's add up to at most 1, and to 0 if it has too few units.
std::vector<double> start_shares(View<double> cutoffs, View<double> units,
                                 View<double> errors, const StartGoal& goal,
                                 const Monitor& monitor);

}  // namespace vouch

#endif
