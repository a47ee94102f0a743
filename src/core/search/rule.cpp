#include "core/search/rule.h"

#include <algorithm>

namespace vouch {

namespace {

bool implies(const Condition& a, const Condition& b) {
  return a.feature == b.feature && (a.bins & ~b.bins) == 0;
}

Mask allowed(const Rule& rule, std::size_t feature) {
  Mask bins = ~Mask{0};
  for (const Condition& condition : rule) {
    if (condition.feature == feature) bins &= condition.bins;
  }
  return bins;
}

}  // namespace

Rule with(const Rule& rule, const Condition& added) {
  Rule result{added};
  for (const Condition& condition : rule) {
    if (implies(condition, added)) return rule;
    if (!implies(added, condition)) result.push_back(condition);
  }
  std::sort(result.begin(), result.end());
  return result;
}

Rule both(Rule a, const Rule& b) {
  for (const Condition& condition : b) a = with(a, condition);
  return a;
}

Rule without(Rule rule, std::size_t position) {
  rule.erase(rule.begin() + static_cast<std::ptrdiff_t>(position));
  return rule;
}

bool disjoint(const Rule& a, const Rule& b) {
  return std::any_of(a.begin(), a.end(), [&](const Condition& condition) {
    return (allowed(a, condition.feature) & allowed(b, condition.feature)) == 0;
  });
}

bool disjoint(const Rule& rule, const std::vector<Rule>& others) {
  return std::all_of(others.begin(), others.end(),
                     [&](const Rule& other) { return disjoint(rule, other); });
}

}  // namespace vouch
