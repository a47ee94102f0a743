#ifndef VOUCH_CORE_BOUNDS_BETTING_H
#define VOUCH_CORE_BOUNDS_BETTING_H

#include "core/bounds/sample.h"

// Where the true ratio is at least r, each 1 - stake z / reach is positive with
// a mean of at most 1. So their product is a supermartingale, and by Ville's
// inequality it ever reaches 1 / level with chance at most `level`.

namespace vouch {

// The log of that product, for a stake from 0 up to, but not with, 1.
double log_wealth(const UnitSample& sample, double ratio, double stake);

// Holds at every sample size at once, by a mixture of constant stakes.
double betting_upper(const UnitSample& sample, double level);

// About the number of standard errors that this limit is from the estimate.
double betting_critical(double level);

}  // namespace vouch

#endif
