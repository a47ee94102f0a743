#ifndef VOUCH_CORE_BOUNDS_PLANNING_H
#define VOUCH_CORE_BOUNDS_PLANNING_H

#include <functional>

#include "core/base/monitor.h"
#include "core/bounds/sample.h"

namespace vouch {

// Do k errors in n rows show that the rate is at most alpha?
using Certifies = std::function<bool(double k, double n, double alpha)>;

Certifies exact_test(double level);
Certifies anytime_test(double level);

// The chance with which a sample of the size that is called needed decides.
constexpr double kPower = 0.8;

// A sample size at which the test decides a region with chance kPower, if its
// true rate is k / n. Infinite beyond `most` rows.
double rows_to_decide(double k, double n, double alpha,
                      const Certifies& certifies, double most = 1e15);

// The same for the exact test, as the least such size.
double exact_rows_to_decide(double k, double n, double alpha, double level,
                            const Monitor& monitor);

// About the same in units like these, for a limit that lies `critical` standard
// errors out, and further by the weight of the unit that it has not seen.
double units_to_decide(const UnitSample& sample, double target,
                       double critical);

// The least n from which on the exact test has this power at this true error.
// Past 1e12 rows or so it may be a little more than the least.
double rows_for_power(double alpha, double error, double level, double power,
                      const Monitor& monitor);

// The least n from which on exact limits, each at `level`, are this close.
double rows_for_width(double width, double level);

}  // namespace vouch

#endif
