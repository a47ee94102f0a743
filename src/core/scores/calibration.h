#ifndef VOUCH_CORE_SCORES_CALIBRATION_H
#define VOUCH_CORE_SCORES_CALIBRATION_H

#include "core/scores/ranking.h"

// Statistics of scores that are probabilities. Each is NaN where the rows give
// it no value, and its `values` are as for auc_of().

namespace vouch {

// The slope of a logistic regression of the event on the scores' log-odds.
double slope_of(const ScoredRows& all, View<unsigned> rows,
                Span<double> values);

// The intercept of that regression, with its slope held at 1.
double intercept_of(const ScoredRows& all, View<unsigned> rows,
                    Span<double> values);

// One less the Brier score over that of giving every row the share of events.
double scaled_brier_of(const ScoredRows& all, View<unsigned> rows,
                       Span<double> values);

}  // namespace vouch

#endif
