#include "core/search/proposals.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/search/chains.h"

namespace vouch {

namespace {

Monitor stage(const Monitor& monitor, double share) {
  return [=](double) { monitor(share); };
}

// A first chain with little promise is tested, but keeps nothing else away.
std::vector<Chain> find_chains(SearchSpace& space, const Forecast& forecast,
                               const Monitor& monitor) {
  const double least = 0.01 * space.assess({}).tally.rows;
  std::vector<Chain> chains;
  while (chains.size() < forecast.goal().max_rules) {
    const Chain chain = best_chain(space, forecast, monitor);
    const bool promising = chain.promise > least;
    if (!chain.rules.empty() && (promising || chains.empty()))
      chains.push_back(chain);
    if (!promising) break;
    // Only the rules of a chain without slices are nested.
    const bool nested = forecast.goal().slice == 0;
    space.taken.insert(space.taken.end(),
                       nested ? chain.rules.end() - 1 : chain.rules.begin(),
                       chain.rules.end());
  }
  return chains;
}

// Parts of a rule whose error is plainly above alpha. A band is found from one
// side first, where it stands out only from the rule's own error. A hole may
// take one condition more than a rule, so that three can enclose it in a plane.
void find_holes(SearchSpace space, const Rule& rule, const Forecast& forecast,
                std::vector<WeakSpot>& weak, const Monitor& monitor) {
  const Goal& goal = forecast.goal();
  space.taken.clear();
  space.within = rule;
  ++space.max_conditions;
  const Objective clarity = forecast.clarity(goal.alpha);
  while (weak.size() < goal.max_rules) {
    const Tally left = space.assess({}).tally;
    if (left.errors < 3) return;
    const double own = std::min(goal.alpha, left.errors / left.rows);
    const auto hole = best_rule(
        space, {forecast.excess(), clarity, forecast.clarity(own)}, monitor);
    if (!hole || hole->rule.empty()) return;
    if (clarity(*hole) < (goal.clean ? 1.5 : 2.5) &&
        Forecast::evidence(goal.alpha)(*hole) < 3)
      return;
    weak.push_back({rule, hole->rule});
    space.holes.push_back(hole->rule);
  }
}

// Outside the rules a weak spot should stand out from the rest, not only alpha.
void find_weak_spots(SearchSpace space, const Forecast& forecast,
                     std::vector<WeakSpot>& weak, const Monitor& monitor) {
  const Tally all = space.assess({}).tally;
  const double bar = std::max(forecast.goal().alpha, all.errors / all.rows);
  const Objective clarity = forecast.clarity(bar);
  while (weak.size() < forecast.goal().max_rules) {
    const auto worst =
        best_rule(space, {clarity, forecast.surplus(bar, -1)}, monitor);
    if (!worst || clarity(*worst) < 1) return;
    weak.push_back({{}, worst->rule});
    space.taken.push_back(worst->rule);
  }
}

// To leave out a weak spot's own conditions is to leave out all of it, or more.
Trial trial_of(SearchSpace space, const Rule& rule,
               const std::vector<WeakSpot>& weak, double slice) {
  Trial trial{0, 0, rule, {}, {}};
  for (std::size_t i = 0; i < weak.size(); ++i) {
    if (disjoint(rule, both(weak[i].within, weak[i].rule))) continue;
    trial.holes.push_back(static_cast<int>(i));
    space.holes.push_back(weak[i].rule);
  }
  for (const Option& option : slices_of(space, rule, slice))
    trial.slices.push_back(option.condition);
  return trial;
}

}  // namespace

Proposals propose_rules(const Table& table, const Goal& goal, int threads,
                        const Monitor& monitor) {
  SearchSpace space{table, goal.max_conditions, threads, {}, {}, {}};
  const Forecast forecast(goal);
  const std::vector<Chain> chains =
      find_chains(space, forecast, stage(monitor, 0.1));
  Proposals proposals;
  for (std::size_t i = 0; i < chains.size() && !space.taken.empty(); ++i) {
    find_holes(space, chains[i].rules.back(), forecast, proposals.weak,
               stage(monitor, 0.5));
  }
  find_weak_spots(space, forecast, proposals.weak, stage(monitor, 0.8));
  for (std::size_t i = 0; i < chains.size(); ++i) {
    double share = std::max(chains[i].promise, 1.0);
    for (const Rule& rule : chains[i].rules) {
      Trial trial = trial_of(space, rule, proposals.weak, goal.slice);
      trial.chain = static_cast<int>(i + 1);
      trial.share = std::exchange(share, 0);
      proposals.trials.push_back(std::move(trial));
    }
  }
  return proposals;
}

}  // namespace vouch
