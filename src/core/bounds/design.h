#ifndef VOUCH_CORE_BOUNDS_DESIGN_H
#define VOUCH_CORE_BOUNDS_DESIGN_H

#include "core/bounds/approximate.h"
#include "core/bounds/sample.h"

// Approximate limits from a standard error with its degrees of freedom: the one
// rule for clusters and for survey designs. It calls R's distribution
// functions, so it is for the main thread.

namespace vouch {

enum class Shape : char {
  // A share of rows gets Korn and Graubard's limits.
  kShare,
  // The limits lean as the units' values do.
  kSkewed,
  // The units' values say nothing of how the estimate leans.
  kSymmetric
};

struct Design {
  double std_error;
  // Its degrees of freedom, which are infinite in a census.
  double degrees;
  double rows;
  // How many times a typical unit's weight one that was missed could have.
  double unseen_weight;
  Shape shape;
};

// The exact upper limit of a share, out of trials that need not be whole.
double effective_upper(double share, double trials, double level);

// `sample` holds the clusters, and `unseen` is one row.
double design_upper(const UnitSample& sample, const Design& design,
                    const Unseen& unseen, double level);

// The least level at which the upper limit is at most `ratio`, or else 1.
double design_p_value(const UnitSample& sample, const Design& design,
                      const Unseen& unseen, double ratio);

}  // namespace vouch

#endif
