#ifndef VOUCH_CORE_SEARCH_PROPOSALS_H
#define VOUCH_CORE_SEARCH_PROPOSALS_H

#include <cstddef>
#include <vector>

#include "core/base/monitor.h"
#include "core/search/forecast.h"
#include "core/search/table.h"

// The search only proposes. Other rows test its rules, so nothing here bears on
// validity, only on how much is certified.

namespace vouch {

// A rule less its holes, which is to be tested with each of its slices.
struct Trial {
  int chain;
  // Its share of delta, to scale.
  double share;
  Rule rule;
  // Places in the list of weak spots.
  std::vector<int> holes;
  std::vector<Condition> slices;
};

// A weak spot is the rows of both. A hole in `within` needs only `rule`.
struct WeakSpot {
  Rule within;
  Rule rule;
};

// Trials of different chains are disjoint, and each is from every weak spot.
struct Proposals {
  std::vector<Trial> trials;
  std::vector<WeakSpot> weak;
};

Proposals propose_rules(const Table& table, const Goal& goal, int threads,
                        const Monitor& monitor);

}  // namespace vouch

#endif
