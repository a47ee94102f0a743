#ifndef VOUCH_CORE_SCORES_SELECTION_H
#define VOUCH_CORE_SCORES_SELECTION_H

#include "core/base/view.h"

namespace vouch {

// The score of a given rank among some rows, from 1 for the lowest. A row
// stands for `counts` of them, or for one if that is empty. Below rank 1 it is
// minus infinity.
double score_of_rank(View<double> score, View<double> counts,
                     View<unsigned> rows, double rank);

}  // namespace vouch

#endif
