#ifndef VOUCH_CORE_SEARCH_BEAM_H
#define VOUCH_CORE_SEARCH_BEAM_H

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "core/base/monitor.h"
#include "core/search/table.h"

namespace vouch {

struct Candidate {
  Rule rule;
  Tally tally;
  double freedom;
};

// Higher is better. It must not call R.
using Objective = std::function<double(const Candidate&)>;

struct SearchSpace {
  const Table& table;
  std::size_t max_conditions;
  int threads;
  // A rule must be disjoint from each of these.
  std::vector<Rule> taken;
  // Only the rows of this rule count, less those of its holes.
  Rule within;
  std::vector<Rule> holes;

  Table::Rows rows_in(const Rule& rule) const;
  Candidate assess(const Rule& rule) const;

  // The rules in the space that add one condition on a feature to `base`.
  std::vector<Candidate> extend(const Rule& base, const Table::Rows& rows,
                                std::size_t feature) const;
};

// The best rule found for the first objective. The others guide the search
// through rules that are not yet good by the first.
std::optional<Candidate> best_rule(const SearchSpace& space,
                                   const std::vector<Objective>& objectives,
                                   const Monitor& monitor);

}  // namespace vouch

#endif
