#ifndef VOUCH_CORE_BOUNDS_APPROXIMATE_H
#define VOUCH_CORE_BOUNDS_APPROXIMATE_H

#include "core/bounds/sample.h"

// Large-sample limits from the units' own variance. Nothing is proved of them.
// They call R's maths library, so they stay on the main thread.

namespace vouch {

Limits approximate_limits(const UnitSample& sample, double level);

// The level at which the upper limit is this ratio.
double approximate_p_value(const UnitSample& sample, double ratio);

}  // namespace vouch

#endif
