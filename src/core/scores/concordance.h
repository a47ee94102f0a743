#ifndef VOUCH_CORE_SCORES_CONCORDANCE_H
#define VOUCH_CORE_SCORES_CONCORDANCE_H

#include "core/scores/ranking.h"

namespace vouch {

// Harrell's concordance: of the pairs in which one row is seen to have the
// event first, the share in which it has the higher score. A tie in the scores
// is a half. A row with no event outlasts an event at its own time. Returns NaN
// if there is no such pair. `values` are as for auc_of().
double concordance_of(const ScoredRows& all, View<unsigned> rows,
                      Span<double> values);

}  // namespace vouch

#endif
