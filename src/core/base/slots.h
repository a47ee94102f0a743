#ifndef VOUCH_CORE_BASE_SLOTS_H
#define VOUCH_CORE_BASE_SLOTS_H

#include <cstddef>

#include "core/base/view.h"

namespace vouch {

// Sorted, distinct edges cut the line into slots, counted from 0: the gap
// before the first edge, that edge itself, the next gap, and so on.
inline std::size_t slot_of(View<double> edges, double x) {
  if (edges.empty()) return 0;
  // Without branches, which would be mispredicted half the time.
  std::size_t at = 0;
  for (std::size_t left = edges.size(); left > 1; left -= left / 2) {
    at = edges[at + left / 2] <= x ? at + left / 2 : at;
  }
  return 2 * at + (edges[at] <= x ? 1 : 0) + (edges[at] < x ? 1 : 0);
}

}  // namespace vouch

#endif
