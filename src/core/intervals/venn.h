#ifndef VOUCH_CORE_INTERVALS_VENN_H
#define VOUCH_CORE_INTERVALS_VENN_H

#include <vector>

#include "core/base/monitor.h"
#include "core/base/view.h"

namespace vouch {

// A stretch of observed scores that share their two probabilities: the isotonic
// fit at such a score, once a row is added there that is not, or is, an event.
struct VennStep {
  double from;
  double to;
  double rows;
  double events;
  double if_not;
  double if_event;
};

std::vector<VennStep> venn_steps(View<double> score, View<int> event,
                                 int threads, const Monitor& monitor);

}  // namespace vouch

#endif
