#ifndef VOUCH_CORE_SCORES_SLOPE_H
#define VOUCH_CORE_SCORES_SLOPE_H

#include "core/scores/ranking.h"

namespace vouch {

// The slope of a logistic regression of the event on the scores' log-odds, or
// NaN where it has none. `values` are as for auc_of(), from the sandwich
// formula.
double slope_of(const ScoredRows& all, View<unsigned> rows,
                Span<double> values);

}  // namespace vouch

#endif
