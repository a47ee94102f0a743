#ifndef VOUCH_CORE_SEARCH_CHAINS_H
#define VOUCH_CORE_SEARCH_CHAINS_H

#include <vector>

#include "core/base/monitor.h"
#include "core/search/forecast.h"

namespace vouch {

// Rules to test in turn, from the surest to the largest, and the rows of the
// search that they are expected to certify. Testing in turn costs no delta, so
// the test itself finds how far a rule may be loosened.
struct Chain {
  std::vector<Rule> rules;
  double promise;
};

// It has no rules where the space has none.
Chain best_chain(const SearchSpace& space, const Forecast& forecast,
                 const Monitor& monitor);

std::vector<Option> slices_of(const SearchSpace& space, const Rule& rule,
                              double share);

}  // namespace vouch

#endif
