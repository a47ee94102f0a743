#ifndef VOUCH_CORE_BOUNDS_HYPERGEOMETRIC_H
#define VOUCH_CORE_BOUNDS_HYPERGEOMETRIC_H

#include "core/base/monitor.h"

// For n rows drawn without replacement from a population of `size`. These call
// R's maths library, so they stay on the main thread.

namespace vouch {

// P(at most k events are drawn).
double drawn_cdf(double k, double n, double events, double size);

// The most events that the population may hold, where k were drawn. It holds
// more with chance at most `level`.
double most_events(double k, double n, double size, double level);

// The least n from which on a population with so many `events` is shown, with
// that `power`, to hold at most `allowed`.
double draws_for_power(double size, double events, double allowed, double level,
                       double power, const Monitor& monitor);

}  // namespace vouch

#endif
