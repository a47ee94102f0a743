#include "core/search/beam.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/base/parallel.h"

namespace vouch {

namespace {

constexpr std::size_t kWidth = 4;

using Pool = std::vector<Candidate>;

// The best few, with ties in their given order and no rule twice.
Pool best_of(const Pool& pool, const Objective& objective, std::size_t count) {
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t i = 0; i < pool.size(); ++i) {
    order.emplace_back(-objective(pool[i]), i);
  }
  std::sort(order.begin(), order.end());
  Pool best;
  std::set<Rule> seen;
  for (const auto& entry : order) {
    if (best.size() == count) break;
    const Candidate& candidate = pool[entry.second];
    if (seen.insert(candidate.rule).second) best.push_back(candidate);
  }
  return best;
}

Pool best_for_each(const Pool& pool, const std::vector<Objective>& objectives,
                   std::size_t count) {
  Pool kept;
  std::set<Rule> seen;
  for (const Objective& objective : objectives) {
    for (const Candidate& candidate : best_of(pool, objective, count)) {
      if (seen.insert(candidate.rule).second) kept.push_back(candidate);
    }
  }
  return kept;
}

// For each base, feature and objective, the best rule one condition longer.
Pool extend_all(const SearchSpace& space, const std::vector<Rule>& bases,
                const std::vector<Objective>& objectives,
                const Monitor& monitor) {
  std::vector<Table::Rows> rows(bases.size());
  parallel_for(
      bases.size(), space.threads,
      [&](std::size_t i) { rows[i] = space.rows_in(bases[i]); }, monitor);
  const std::size_t features = space.table.features();
  std::vector<Pool> found(bases.size() * features);
  parallel_for(
      found.size(), space.threads,
      [&](std::size_t i) {
        const std::size_t base = i / features;
        found[i] = best_for_each(
            space.extend(bases[base], rows[base], i % features), objectives, 1);
      },
      monitor);
  Pool pool;
  for (const Pool& part : found)
    pool.insert(pool.end(), part.begin(), part.end());
  return pool;
}

// The shortest rules that contradict a condition of each rule that is taken.
Pool roots(const SearchSpace& space, const Monitor& monitor) {
  std::set<Rule> rules{Rule{}};
  for (const Rule& taken : space.taken) {
    std::set<Rule> next;
    for (const Rule& rule : rules) {
      if (disjoint(rule, taken)) {
        next.insert(rule);
        continue;
      }
      for (const Condition& condition : taken) {
        for (const Condition& opposite : space.table.opposites(condition)) {
          const Rule longer = with(rule, opposite);
          if (longer.size() <= space.max_conditions) next.insert(longer);
        }
      }
    }
    rules = std::move(next);
  }
  Pool pool;
  for (const Rule& rule : rules) {
    monitor(0);
    const Candidate candidate = space.assess(rule);
    if (candidate.tally.rows > 0) pool.push_back(candidate);
  }
  return pool;
}

// Swaps, drops or adds one condition at a time, while that helps.
Candidate climb(const SearchSpace& space, Candidate best,
                const Objective& objective, const Monitor& monitor) {
  constexpr int kMostSteps = 6;
  for (int step = 0; step < kMostSteps; ++step) {
    Pool pool{best};
    std::vector<Rule> bases;
    for (std::size_t i = 0; i < best.rule.size(); ++i) {
      const Rule& shorter = bases.emplace_back(without(best.rule, i));
      if (disjoint(shorter, space.taken)) pool.push_back(space.assess(shorter));
    }
    if (best.rule.size() < space.max_conditions) bases.push_back(best.rule);
    const Pool longer = extend_all(space, bases, {objective}, monitor);
    pool.insert(pool.end(), longer.begin(), longer.end());
    const Candidate next = best_of(pool, objective, 1)[0];
    if (next.rule == best.rule) break;
    best = next;
  }
  return best;
}

}  // namespace

Table::Rows SearchSpace::rows_in(const Rule& rule) const {
  return table.rows_in(both(within, rule), holes);
}

Candidate SearchSpace::assess(const Rule& rule) const {
  return {rule, table.tally(rows_in(rule)), table.freedom(rule)};
}

std::vector<Candidate> SearchSpace::extend(const Rule& base,
                                           const Table::Rows& rows,
                                           std::size_t feature) const {
  std::vector<Candidate> longer;
  for (const Option& option : table.options(rows, feature)) {
    Rule rule = with(base, option.condition);
    if (rule.size() > max_conditions || !disjoint(rule, taken)) continue;
    const double freedom = table.freedom(rule);
    longer.push_back({std::move(rule), option.tally, freedom});
  }
  return longer;
}

std::optional<Candidate> best_rule(const SearchSpace& space,
                                   const std::vector<Objective>& objectives,
                                   const Monitor& monitor) {
  Pool seen = roots(space, monitor);
  if (seen.empty()) return std::nullopt;
  Pool beam = best_for_each(seen, objectives, kWidth);
  for (std::size_t depth = 0; depth < space.max_conditions; ++depth) {
    std::vector<Rule> bases;
    for (const Candidate& candidate : beam) bases.push_back(candidate.rule);
    beam = best_for_each(extend_all(space, bases, objectives, monitor),
                         objectives, kWidth);
    seen.insert(seen.end(), beam.begin(), beam.end());
  }
  Pool shapes;
  for (const Objective& objective : objectives) {
    shapes.push_back(
        climb(space, best_of(seen, objective, 1)[0], objective, monitor));
  }
  Pool finals;
  for (const Candidate& shape : best_of(shapes, objectives[0], shapes.size())) {
    finals.push_back(climb(space, shape, objectives[0], monitor));
  }
  return best_of(finals, objectives[0], 1)[0];
}

}  // namespace vouch
