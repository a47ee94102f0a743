#ifndef VOUCH_CORE_BOUNDS_PLANNING_H
#define VOUCH_CORE_BOUNDS_PLANNING_H

#include <functional>

#include "core/base/monitor.h"

namespace vouch {

// Do k errors in n rows show that the rate is at most alpha?
using Certifies = std::function<bool(double k, double n, double alpha)>;

Certifies exact_test(double level);
Certifies anytime_test(double level);

// A sample size that decides a region whose rate stays k / n, with the count
// of errors rounded toward alpha. Infinite beyond `most` rows.
double rows_to_decide(double k, double n, double alpha,
                      const Certifies& certifies, double most = 1e15);

// The least n from which on the exact test has this power at this true error.
double rows_for_power(double alpha, double error, double level, double power,
                      const Monitor& monitor);

// The least n from which on exact limits, each at `level`, are this close.
double rows_for_width(double width, double level);

}  // namespace vouch

#endif
