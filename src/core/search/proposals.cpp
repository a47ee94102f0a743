#include "core/search/proposals.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/base/bisect.h"
#include "core/search/beam.h"

namespace vouch {

namespace {

// How far, as a share of itself, a rule's error strays from the expected one.
constexpr double kStray = 0.3;
// The part of the worst-case luck of a search that a rule is charged with.
constexpr double kCaution = 0.3;

double normal_cdf(double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; }

// Forecasts a rule's test. The errors seen are blended with those that the
// model's confidence expects, which are less noisy but may be biased.
class Forecast {
 public:
  explicit Forecast(const Goal& goal) : goal_(goal) {}

  struct Rate {
    double mean;
    double variance;
  };

  Rate rate(const Candidate& candidate, double lean) const {
    const Tally& tally = candidate.tally;
    const double seen = tally.errors / tally.rows;
    const double expected = tally.expected / tally.rows;
    const double noise = std::max(seen, goal_.alpha / 2) / tally.rows;
    const double stray = std::pow(kStray * std::max(expected, goal_.alpha), 2);
    const double trust = stray / (stray + noise);
    const double variance = trust * noise;
    return {expected + trust * (seen - expected) +
                lean * kCaution * std::sqrt(2 * candidate.freedom * variance),
            variance};
  }

  // Standard deviations by which the test is expected to pass.
  double margin(const Candidate& candidate, double lean = 1) const {
    const double alpha = goal_.alpha;
    const double rows = candidate.tally.rows * goal_.test_ratio;
    const Rate error = rate(candidate, lean);
    const double passing =
        alpha - 0.5 / rows -
        goal_.critical * std::sqrt(alpha * (1 - alpha) / rows);
    return (passing - error.mean) /
           std::sqrt(error.variance + std::max(error.mean, alpha / 4) / rows);
  }

  double promise(const Candidate& candidate) const {
    return candidate.tally.rows * normal_cdf(margin(candidate));
  }

  // Lagrange's form of "the most rows at a low error", at this price.
  Objective surplus(double price, double lean) const {
    return [this, price, lean](const Candidate& candidate) {
      return lean * candidate.tally.rows * (price - rate(candidate, lean).mean);
    };
  }

 private:
  Goal goal_;
};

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
         space.extend(base, space.table.rows_in(base), from.rule[i].feature)) {
      consider(next);
    }
  }
  return best;
}

// Testing in sequence costs no delta, so the test itself can find how far the
// rule may be loosened.
Chain chain_around(const SearchSpace& space, const Forecast& forecast,
                   const Candidate& centre, const Monitor& monitor) {
  constexpr std::size_t kMostSteps = 12;
  Chain chain{{centre.rule}, forecast.promise(centre)};
  for (Candidate at = centre; chain.rules.size() < kMostSteps;) {
    monitor(0);
    const auto next = step(space, forecast, at, false);
    if (!next || forecast.margin(at) > 4 ||
        forecast.margin(*next) <= forecast.margin(at)) {
      break;
    }
    at = *next;
    chain.rules.insert(chain.rules.begin(), at.rule);
  }
  for (Candidate at = centre; chain.rules.size() < 2 * kMostSteps;) {
    monitor(0);
    const auto next = step(space, forecast, at, true);
    if (!next || forecast.margin(*next, 0) < -1.5) break;
    at = *next;
    chain.rules.push_back(at.rule);
  }
  return chain;
}

Monitor stage(const Monitor& monitor, std::size_t done, std::size_t stages) {
  return [=](double) {
    monitor(static_cast<double>(done) / static_cast<double>(stages));
  };
}

}  // namespace

Proposals propose_rules(const Table& table, const Goal& goal, int threads,
                        const Monitor& monitor) {
  SearchSpace space{table, goal.max_conditions, threads, {}};
  const Forecast forecast(goal);
  const Tally all = space.assess({}).tally;
  const double overall = all.errors / all.rows;
  std::vector<Objective> trust{
      [&](const Candidate& candidate) { return forecast.promise(candidate); },
      forecast.surplus(overall, 1)};
  for (const double price : {0.6, 1.0, 1.5, 2.2}) {
    trust.push_back(forecast.surplus(price * goal.alpha, 1));
  }
  const std::size_t stages = 2 * goal.max_rules;
  Proposals proposals;
  while (proposals.chains.size() < goal.max_rules) {
    const Monitor poll = stage(monitor, proposals.chains.size(), stages);
    const auto best = best_rule(space, trust, poll);
    if (!best) break;
    const bool promising = forecast.promise(*best) > 0.01 * all.rows;
    if (!promising && !proposals.chains.empty()) break;
    proposals.chains.push_back(chain_around(space, forecast, *best, poll));
    if (!promising) break;
    space.taken.push_back(proposals.chains.back().rules.back());
  }
  // A weak spot should stand out from the rest, as well as from alpha.
  const double bar = std::max(goal.alpha, overall);
  const Objective excess = forecast.surplus(bar, -1);
  const Objective clarity = [&](const Candidate& candidate) {
    return excess(candidate) / std::sqrt(candidate.tally.rows);
  };
  while (proposals.weak.size() < goal.max_rules) {
    const auto worst = best_rule(
        space, {clarity, excess},
        stage(monitor, goal.max_rules + proposals.weak.size(), stages));
    if (!worst || clarity(*worst) * std::sqrt(goal.test_ratio / bar) < 1) break;
    proposals.weak.push_back(worst->rule);
    space.taken.push_back(worst->rule);
  }
  return proposals;
}

}  // namespace vouch
