#ifndef VOUCH_CORE_SCORES_RANKING_H
#define VOUCH_CORE_SCORES_RANKING_H

#include <vector>

#include "core/base/view.h"

// How well scores rank events above non-events. The area under the ROC curve is
// the chance that an event's score is the higher, with a tie as a half.

namespace vouch {

// An empty `weight` is 1 for each row. Only a concordance needs each `time`.
struct ScoredRows {
  View<int> event;
  View<double> score;
  View<double> weight;
  View<double> time{};

  double mass(unsigned row) const { return weight.empty() ? 1 : weight[row]; }
};

// Returns the AUC of some rows, or NaN if they lack a class. Unless `values` is
// empty, it gets for each row a value whose mean is the AUC and whose variance
// is the AUC's own in large samples (DeLong, DeLong and Clarke-Pearson).
double auc_of(const ScoredRows& all, View<unsigned> rows, Span<double> values);

// DeLong, DeLong and Clarke-Pearson's standard error in each cell, or NaN where
// a class has only one row. The rows' scores are their values from auc_of(), or
// the differences of two models', and `estimates` has each cell's mean of them.
std::vector<double> delong_errors(const ScoredRows& all, View<int> cells,
                                  View<double> estimates);

// The largest gap between the two classes' cumulative shares of the scores
// (Kolmogorov and Smirnov). `values` are those of the gap at that one score.
double ks_of(const ScoredRows& all, View<unsigned> rows, Span<double> values);

}  // namespace vouch

#endif
