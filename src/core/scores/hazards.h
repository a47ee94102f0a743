#ifndef VOUCH_CORE_SCORES_HAZARDS_H
#define VOUCH_CORE_SCORES_HAZARDS_H

#include "core/base/view.h"
#include "core/scores/censoring.h"

// A log-rank test for a trend, whose level does not rest on a large sample.

namespace vouch {

// The evidence that the rows whose `known` is 0 end sooner or later according
// to their `mark`, a number from 0 to 1, within the cells. It is Cox's partial
// likelihood ratio, averaged over fixed hazard ratios. If the hazard does not
// depend on the mark, its mean is at most 1, so it reaches 1 / a with chance at
// most a.
double hazard_evidence(const FollowedRows& rows, View<double> mark);

}  // namespace vouch

#endif
