#ifndef VOUCH_CORE_SEARCH_PROPOSALS_H
#define VOUCH_CORE_SEARCH_PROPOSALS_H

#include <cstddef>
#include <vector>

#include "core/base/monitor.h"
#include "core/search/table.h"

// The search only proposes. Other rows test its rules, so nothing here bears on
// validity, only on how much is certified.

namespace vouch {

struct Goal {
  double alpha;
  // The normal quantile of 1 - delta.
  double critical;
  // Test rows for each row of the search.
  double test_ratio;
  std::size_t max_conditions;
  std::size_t max_rules;
};

// Nested rules, from the surest to the largest, and the rows of the search that
// they are expected to certify.
struct Chain {
  std::vector<Rule> rules;
  double promise;
};

// Rules of different chains, and weak spots, are disjoint. A first chain with
// little promise is the exception: it is tested, but keeps no weak spot away.
struct Proposals {
  std::vector<Chain> chains;
  std::vector<Rule> weak;
};

Proposals propose_rules(const Table& table, const Goal& goal, int threads,
                        const Monitor& monitor);

}  // namespace vouch

#endif
