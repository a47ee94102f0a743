#ifndef VOUCH_CORE_BOUNDS_JUDGE_H
#define VOUCH_CORE_BOUNDS_JUDGE_H

#include "core/bounds/sample.h"

// With z the truth's num - r den and g the judge's, E[z] = E[z - lambda g] +
// lambda E[g]. Labelled rows speak of the first term, and unlabelled rows of
// the second. Nothing here calls R.

namespace vouch {

struct Judged {
  // Of z - lambda g and of g, over all of a region's rows. Both have the
  // metric's own support.
  UnitSample residuals;
  UnitSample verdicts;
  double lambda;
  // Is every row's denominator 1, for the truth and for the judge?
  bool is_mean;

  Judged mirrored() const {
    return {residuals.mirrored(), verdicts.mirrored(), lambda, is_mean};
  }
};

// Lowers an upper limit that came from the labels alone. The true ratio is
// between the two with chance at most `level`.
double judged_upper(const Judged& judged, double start, double level);

}  // namespace vouch

#endif
