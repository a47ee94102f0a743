#include "core/search/chains.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/base/bisect.h"
#include "core/base/normal.h"

namespace vouch {

namespace {

constexpr std::size_t kMostSteps = 12;
// A clean rule stops a little short of alpha, since its edge is found by noise.
constexpr double kCleanPrice = 0.9;

bool contains(const Rule& outer, const Rule& inner) {
  return std::all_of(outer.begin(), outer.end(),
                     [&](const Condition& condition) {
                       return with(inner, condition) == inner;
                     });
}

// The best rule that moves one condition, to take in or shed at least a few
// percent of the rows.
std::optional<Candidate> step(const SearchSpace& space,
                              const Forecast& forecast, const Candidate& from,
                              bool outward) {
  std::optional<Candidate> best;
  double highest = -kInfinity;
  const auto consider = [&](const Candidate& next) {
    const double change = next.tally.rows / from.tally.rows - 1;
    const bool nested = outward
                            ? change > 0.015 && contains(next.rule, from.rule)
                            : change < -0.04 && contains(from.rule, next.rule);
    if (!nested) return;
    const double gain = (forecast.margin(next) - forecast.margin(from)) /
                        std::sqrt(std::abs(change));
    if (gain > highest) {
      highest = gain;
      best = next;
    }
  };
  for (std::size_t i = 0; i < from.rule.size(); ++i) {
    const Rule base = without(from.rule, i);
    if (disjoint(base, space.taken)) consider(space.assess(base));
    for (const Candidate& next :
         space.extend(base, space.rows_in(base), from.rule[i].feature)) {
      consider(next);
    }
  }
  // A rule that is unsure and has nothing to tighten takes a new condition.
  if (!outward && highest <= 0) {
    const Table::Rows rows = space.rows_in(from.rule);
    for (std::size_t j = 0; j < space.table.features(); ++j) {
      for (const Candidate& next : space.extend(from.rule, rows, j))
        consider(next);
    }
  }
  return best;
}

Chain chain_around(const SearchSpace& space, const Forecast& forecast,
                   const Candidate& centre, const Monitor& monitor) {
  Chain chain{{centre.rule}, forecast.promise(centre)};
  for (Candidate at = centre;
       chain.rules.size() < kMostSteps && forecast.margin(at) <= 4;) {
    monitor(0);
    const auto next = step(space, forecast, at, false);
    if (!next || forecast.margin(*next) <= forecast.margin(at)) break;
    at = *next;
    chain.rules.insert(chain.rules.begin(), at.rule);
    if (forecast.goal().clean)
      chain.promise = std::max(chain.promise, forecast.promise(at));
  }
  for (Candidate at = centre;
       !forecast.goal().clean && chain.rules.size() < 2 * kMostSteps;) {
    monitor(0);
    const auto next = step(space, forecast, at, true);
    if (!next || forecast.margin(*next, 0) < -1.5) break;
    at = *next;
    chain.rules.push_back(at.rule);
  }
  return chain;
}

// The first is the aim; the others guide the search.
std::vector<Objective> aims(const SearchSpace& space,
                            const Forecast& forecast) {
  const Goal& goal = forecast.goal();
  const Tally all = space.assess({}).tally;
  const Objective gain = forecast.surplus(kCleanPrice * goal.alpha, 1);
  std::vector<Objective> objectives{
      [&forecast, gain](const Candidate& candidate) {
        if (!forecast.goal().clean) return forecast.promise(candidate);
        const double worth = gain(candidate);
        // Where no rule is worth anything, the most promising one is tested.
        if (worth <= 0) return std::log(forecast.promise(candidate)) - 50;
        return worth * normal_cdf(forecast.margin(candidate));
      },
      forecast.surplus(all.errors / all.rows, 1)};
  for (const double price : {0.6, 1.0, 1.5, 2.2}) {
    objectives.push_back(forecast.surplus(price * goal.alpha, 1));
  }
  return objectives;
}

struct Sliced {
  Candidate candidate;
  // That the rule and all its slices pass.
  double chance;
};

// Slices overlap, so those past the worst few are taken to pass with them.
Sliced slice_up(const SearchSpace& space, const Forecast& forecast,
                const Candidate& candidate) {
  const double scale =
      (candidate.tally.errors + 1) / (candidate.tally.expected + 1);
  std::vector<double> margins{forecast.margin(candidate)};
  for (Option slice : slices_of(space, candidate.rule, forecast.goal().slice)) {
    slice.tally.expected *= scale;
    margins.push_back(forecast.margin({{}, slice.tally, 0}, 0));
  }
  std::sort(margins.begin(), margins.end());
  margins.resize(std::min<std::size_t>(margins.size(), 4));
  double chance = 1;
  for (const double margin : margins) chance *= normal_cdf(margin);
  return {candidate, chance};
}

// A lower price gives a smaller rule, whose worst slice is better.
std::vector<Sliced> price_ladder(const SearchSpace& space,
                                 const Forecast& forecast, const Candidate& top,
                                 const Monitor& monitor) {
  std::vector<Objective> objectives = aims(space, forecast);
  objectives.resize(2);
  std::vector<Sliced> ladder{slice_up(space, forecast, top)};
  for (const double price : {0.75, 0.6, 0.45, 0.3}) {
    objectives[0] = forecast.surplus(price * forecast.goal().alpha, 1);
    std::optional<Candidate> at = best_rule(space, objectives, monitor);
    for (int turn = 0; at && turn < 3; ++turn) {
      ladder.push_back(slice_up(space, forecast, *at));
      at = step(space, forecast, *at, false);
    }
  }
  return ladder;
}

// The rules of the ladder that no other beats in both size and chance.
Chain sliced_chain(std::vector<Sliced> ladder) {
  std::stable_sort(ladder.begin(), ladder.end(),
                   [](const Sliced& a, const Sliced& b) {
                     return a.candidate.tally.rows > b.candidate.tally.rows;
                   });
  Chain chain{{}, 0};
  double surest = -1;
  for (const Sliced& rung : ladder) {
    if (rung.chance <= surest + 0.01) continue;
    surest = rung.chance;
    chain.rules.insert(chain.rules.begin(), rung.candidate.rule);
    chain.promise =
        std::max(chain.promise, rung.chance * rung.candidate.tally.rows);
  }
  return chain;
}

}  // namespace

std::vector<Option> slices_of(const SearchSpace& space, const Rule& rule,
                              double share) {
  std::vector<Option> all;
  if (share == 0) return all;
  const Table::Rows rows = space.rows_in(rule);
  for (std::size_t j = 0; j < space.table.features(); ++j) {
    const std::vector<Option> some = space.table.slices(rows, j, share);
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

Chain best_chain(const SearchSpace& space, const Forecast& forecast,
                 const Monitor& monitor) {
  const auto best = best_rule(space, aims(space, forecast), monitor);
  if (!best) return {{}, 0};
  if (forecast.goal().slice == 0)
    return chain_around(space, forecast, *best, monitor);
  return sliced_chain(price_ladder(space, forecast, *best, monitor));
}

}  // namespace vouch
