#ifndef VOUCH_CORE_BOUNDS_BAND_H
#define VOUCH_CORE_BOUNDS_BAND_H

#include "core/base/monitor.h"

// Berk and Jones's band for a distribution function: Clopper and Pearson's
// limits at every point, all at one local level. These call R's maths library,
// so they stay on the main thread.

namespace vouch {

// The chance, or a little more, that one side of the band from n rows fails
// anywhere.
double band_failure(double n, double local, const Monitor& monitor);

// A local level at which that chance is at most `level`, and nearly that.
double band_level(double n, double level, const Monitor& monitor);

}  // namespace vouch

#endif
