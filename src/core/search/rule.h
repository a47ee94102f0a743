#ifndef VOUCH_CORE_SEARCH_RULE_H
#define VOUCH_CORE_SEARCH_RULE_H

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

namespace vouch {

// A feature's values fall in at most 64 bins, so a set of them is one word.
using Mask = std::uint64_t;
constexpr unsigned kBins = 64;
constexpr unsigned kMissingBin = kBins - 1;

constexpr Mask bit(unsigned bin) { return Mask{1} << bin; }

struct Condition {
  std::size_t feature;
  Mask bins;

  bool operator<(const Condition& other) const {
    return std::tie(feature, bins) < std::tie(other.feature, other.bins);
  }
  bool operator==(const Condition& other) const {
    return feature == other.feature && bins == other.bins;
  }
};

// The rows that meet every condition. Conditions are sorted.
using Rule = std::vector<Condition>;

// Adds a condition, and drops any that another implies.
Rule with(const Rule& rule, const Condition& added);
Rule both(Rule a, const Rule& b);
Rule without(Rule rule, std::size_t position);

// Can no row, seen or not, meet both?
bool disjoint(const Rule& a, const Rule& b);
bool disjoint(const Rule& rule, const std::vector<Rule>& others);

}  // namespace vouch

#endif
