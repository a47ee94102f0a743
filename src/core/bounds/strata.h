#ifndef VOUCH_CORE_BOUNDS_STRATA_H
#define VOUCH_CORE_BOUNDS_STRATA_H

#include <array>

#include "core/bounds/sample.h"

// A ratio in a population of two strata, each with an independent sample of a
// fixed size. With z = num - r den, the ratio is below r just where the two
// expected sums of the weighted z add to less than 0. Each sum has Gaffke's
// limits, and a staircase joins them. Nothing here calls R.

namespace vouch {

struct Stratum {
  // The weighted values of the rows that count. The other rows have z = 0.
  UnitSample units;
  // No row's z lies outside those of these, and 0.
  UnitSample corners;
  // All the rows that were drawn from it.
  double rows;

  Stratum mirrored() const {
    return {units.mirrored(), corners.mirrored(), rows};
  }
};

using Strata = std::array<Stratum, 2>;

// The p-value of "the ratio is at least this".
double strata_p_value(const Strata& strata, double ratio);

// The true ratio is above this with chance at most `level`.
double strata_upper(const Strata& strata, double level);

}  // namespace vouch

#endif
