#include "core/intervals/lipschitz.h"

#include <algorithm>
#include <cmath>

namespace vouch {

namespace {

// The groups as columns: their centres, their spreads, then one side's limits.
// A lower limit is negated, so that both sides bound from above.
class Side {
 public:
  Side(const std::vector<Group>& groups, bool upper) : upper_(upper) {
    const std::size_t d = groups[0].centre.size();
    places_.resize(2 * d);
    for (const Group& group : groups) {
      for (std::size_t j = 0; j < d; ++j) {
        places_[j].push_back(group.centre[j]);
        places_[d + j].push_back(group.spread[j]);
      }
      height_.push_back(upper ? group.limits.upper : -group.limits.lower);
    }
  }

  // For each group, the one that bounds it most tightly, or -1. It bounds the
  // group's mean, or else the probability at its centre.
  std::vector<int> tightest(const Smoothness& smoothness, bool for_mean,
                            int threads, const Monitor& monitor) const {
    const auto middle =
        places_.begin() + static_cast<std::ptrdiff_t>(places_.size() / 2);
    std::vector<double> bound(height_.size());
    std::vector<int> source(height_.size(), -1);
    lower_envelope(
        {{places_.begin(), middle}, {middle, places_.end()}, height_},
        smoothness, {places_.begin(), for_mean ? places_.end() : middle},
        upper_ ? 1 : 0, {bound.data(), bound.size()},
        {source.data(), source.size()}, threads, monitor);
    return source;
  }

 private:
  bool upper_;
  std::vector<std::vector<double>> places_;
  std::vector<double> height_;
};

double slack_between(const Group& a, const Group& b,
                     const Smoothness& smoothness) {
  return smoothness.slack([&](std::size_t j) {
    return std::pow(a.centre[j] - b.centre[j], 2) + std::pow(a.spread[j], 2) +
           std::pow(b.spread[j], 2);
  });
}

Smoothness times(Smoothness smoothness, double multiple) {
  for (double& lambda : smoothness.lambda) lambda *= multiple;
  return smoothness;
}

// Dinkelbach's iteration: move to the worst ratio among the pairs that are
// violated most, until none is.
double least_for_limits(const std::vector<Group>& groups,
                        const Smoothness& smoothness, int threads,
                        const Monitor& monitor) {
  const Side above(groups, true);
  double multiple = 1;
  for (double tried = 0; multiple > tried && std::isfinite(multiple);) {
    tried = multiple;
    const std::vector<int> source =
        above.tightest(times(smoothness, tried), true, threads, monitor);
    for (std::size_t g = 0; g < groups.size(); ++g) {
      if (source[g] < 0) continue;
      const Group& other = groups[source[g]];
      const double rise = groups[g].limits.lower - other.limits.upper;
      if (rise <= 0) continue;
      multiple = std::max(multiple,
                          rise / slack_between(groups[g], other, smoothness));
    }
  }
  return multiple;
}

}  // namespace

// The limits move a little with lambda, so they are set again until it settles.
double least_multiple(std::vector<Group> groups, const Smoothness& smoothness,
                      double delta, int threads, const Monitor& monitor) {
  double multiple = least_for_limits(groups, smoothness, threads, monitor);
  if (multiple == 1) return multiple;
  for (int round = 0; round < 12 && std::isfinite(multiple); ++round) {
    set_limits(groups, times(smoothness, multiple), delta, monitor);
    const double next = least_for_limits(groups, smoothness, threads, monitor);
    if (std::abs(next / multiple - 1) < 1e-4) break;
    multiple = next > 1 ? next : (1 + multiple) / 2;
  }
  return multiple;
}

std::vector<Group> useful_groups(const std::vector<Group>& groups,
                                 const Smoothness& smoothness, int threads,
                                 const Monitor& monitor) {
  std::vector<bool> kept(groups.size());
  const auto fewer = [](const Group& a, const Group& b) {
    return a.rows < b.rows;
  };
  kept[std::max_element(groups.begin(), groups.end(), fewer) - groups.begin()] =
      true;
  for (const bool upper : {true, false}) {
    for (const int g :
         Side(groups, upper).tightest(smoothness, false, threads, monitor)) {
      if (g >= 0) kept[g] = true;
    }
  }
  std::vector<Group> useful;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    if (kept[g]) useful.push_back(groups[g]);
  }
  return useful;
}

Limits limits_in_box(const Group& group, const Smoothness& smoothness) {
  const double slack = smoothness.slack([&](std::size_t j) {
    const double far = std::max(group.centre[j] - group.box.low[j],
                                group.box.high[j] - group.centre[j]);
    return far * far + group.spread[j] * group.spread[j];
  });
  return {std::max(0.0, group.limits.lower - slack),
          std::min(1.0, group.limits.upper + slack)};
}

}  // namespace vouch
