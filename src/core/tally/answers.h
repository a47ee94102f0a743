#ifndef VOUCH_CORE_TALLY_ANSWERS_H
#define VOUCH_CORE_TALLY_ANSWERS_H

#include <limits>

#include "core/base/view.h"

namespace vouch {

// R's missing integer.
constexpr int kMissing = std::numeric_limits<int>::min();

// The codes of the levels of `.status`.
enum Status : int {
  kTrusted = 1,
  kUndecided,
  kUntrusted,
  kOutside,
  kBelowCutoff,
  kNoScore
};

// Arithmetic can leave a probability this far outside 0 to 1.
constexpr double kRoundingSlack = 1e-14;

// `event` above the threshold, else the other of the codes 1 and 2. A score
// past `highest` counts as that. Returns whether all that are not missing are
// probabilities.
bool label_scores(View<double> scores, double threshold, double highest,
                  int event, Span<int> labels, int threads);

struct Answers {
  Span<int> label;
  Span<int> set;
  Span<int> status;
};

// A row keeps its label only where its region is trusted; the full set has the
// code after the last label. An empty `cutoff` asks for no confidence; else
// each region has one, or one for each label.
void answer_rows(View<int> region, View<int> region_status, View<int> predicted,
                 int labels, View<double> confidence, View<double> cutoff,
                 const Answers& answers, int threads);

}  // namespace vouch

#endif
