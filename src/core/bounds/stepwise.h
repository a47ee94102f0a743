#ifndef VOUCH_CORE_BOUNDS_STEPWISE_H
#define VOUCH_CORE_BOUNDS_STEPWISE_H

#include <vector>

#include "core/base/monitor.h"
#include "core/base/view.h"

namespace vouch {

// Rejects a true hypothesis with chance at most delta in all. The tests stand
// in chains, which are runs of equal `chain`. Each test has a `share` of delta,
// fixed without looking at the p-values. One that passes hands all it holds to
// the next in its chain; what leaves the end of a chain is spread over all that
// is still held.
std::vector<bool> test_chains(View<double> p_value, View<int> chain,
                              View<double> share, double delta,
                              const Monitor& monitor);

}  // namespace vouch

#endif
