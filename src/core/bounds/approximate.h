#ifndef VOUCH_CORE_BOUNDS_APPROXIMATE_H
#define VOUCH_CORE_BOUNDS_APPROXIMATE_H

#include "core/bounds/sample.h"

// Gaffke's limits, with the worst unit that the sample suggests in place of the
// worst that is possible. Nothing is proved of them. Nothing here calls R.

namespace vouch {

// A unit that the sample may have missed.
struct Unseen {
  // The rows that it counts for.
  double size;
  // For values with no range of their own: how high its value could plausibly
  // be, or NaN if there is no guess.
  double high;
  // For such values, how many times further out than any that was seen it may
  // lie. It is 0 where the sample's support bounds its units' values.
  double stretch;
};

double approximate_upper(const UnitSample& sample, const Unseen& unseen,
                         double level);

// The level at which the upper limit would be `ratio`.
double approximate_p_value(const UnitSample& sample, const Unseen& unseen,
                           double ratio);

}  // namespace vouch

#endif
