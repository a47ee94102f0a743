#ifndef VOUCH_CORE_SCORES_CENSORING_H
#define VOUCH_CORE_SCORES_CENSORING_H

#include "core/base/view.h"

// Inverse-probability weights, from each cell's Kaplan-Meier curve of
// censoring. At a tie, the rows whose outcome is known leave first.

namespace vouch {

struct FollowedRows {
  // The rows that have a cell, from 1, by their cell and then their time.
  View<int> order;
  View<int> cell;
  View<double> time;
  // 0 for a row that was censored before the horizon.
  View<int> known;
  // Empty for 1 throughout.
  View<double> mass;
  // Neighbouring times that differ by no more than this are tied.
  double tie;
};

// One over the chance of being followed until just before a row's time, if its
// outcome is known. The other rows' weights are left as they are.
void censoring_weights(const FollowedRows& rows, Span<double> weights);

// Adds to each row's weighted value its influence on the cell's sum through the
// curve of censoring. The sum stays, and the values' variance becomes the
// estimate's own (Blanche, Dartigues and Jacqmin-Gadda, 2013).
void allow_for_censoring(const FollowedRows& rows, View<double> weighted,
                         Span<double> values);

}  // namespace vouch

#endif
