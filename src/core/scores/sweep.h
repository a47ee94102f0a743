#ifndef VOUCH_CORE_SCORES_SWEEP_H
#define VOUCH_CORE_SCORES_SWEEP_H

#include <cstddef>
#include <vector>

#include "core/base/view.h"
#include "core/scores/ranking.h"

// The two-by-two table at any threshold, from one pass over the sorted scores.

namespace vouch {

// Each cell's distinct scores in turn, rising, with the mass of its events and
// of its other rows up to each. `size` is how many each cell has.
struct Sweep {
  std::vector<double> score;
  std::vector<double> events;
  std::vector<double> others;
  std::vector<int> size;
};

// `order` lists rows, from 1, by their cell and then their score.
Sweep sweep_scores(const ScoredRows& rows, View<int> order, View<int> cell,
                   std::size_t cells);

struct SweepView {
  View<double> score;
  View<double> events;
  View<double> others;
  View<int> size;
};

// The thresholds go through the cells in turn, as often as they last. Each gets
// four masses: the others and the events up to it, and then those above it.
std::vector<double> count_flags(const SweepView& sweep, View<double> threshold);

}  // namespace vouch

#endif
