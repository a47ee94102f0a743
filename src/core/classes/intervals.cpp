// A hypothesis {from, to} is positive where from < x <= to. On a line it is a
// pair of splits, and its errors are the positives plus the cost between them.

#include <algorithm>
#include <cmath>

#include "core/base/bisect.h"
#include "core/classes/hypothesis_class.h"
#include "core/classes/line.h"

namespace vouch {

namespace {

using Sums = std::vector<double>;

Sums negated(Sums sums) {
  for (double& sum : sums) sum = -sum;
  return sums;
}

template <typename Sequence>
Sequence reversed(Sequence values) {
  std::reverse(values.begin(), values.end());
  return values;
}

// For each end, the highest score of a start, not after it, with a cost of at
// most `slack` between the two. A Fenwick tree holds the starts by their cost.
Sums best_start(const Sums& cost, double slack, const Sums& score) {
  const auto [low, high] = std::minmax_element(cost.begin(), cost.end());
  const double slots = *high - *low + 1;
  Sums tree(static_cast<std::size_t>(slots) + 1, -kInfinity);
  Sums best(cost.size(), -kInfinity);
  for (std::size_t end = 0; end < cost.size(); ++end) {
    const double slot = *high - cost[end] + 1;
    for (auto i = static_cast<std::size_t>(slot); i < tree.size();
         i += i & -i) {
      tree[i] = std::max(tree[i], score[end]);
    }
    const double reach = std::clamp(slot + slack, 0.0, slots);
    for (auto i = static_cast<std::size_t>(reach); i > 0; i -= i & -i) {
      best[end] = std::max(best[end], tree[i]);
    }
  }
  return best;
}

// For each end, the most that a field sums to over a near-best interval.
Sums most_to_end(const Line& line, double slack, const Sums& sums) {
  Sums most = best_start(sums_before(line, &Point::cost), slack, negated(sums));
  for (std::size_t end = 0; end < most.size(); ++end) most[end] += sums[end];
  return most;
}

double highest(const Sums& values) {
  return *std::max_element(values.begin(), values.end());
}

// Before each split: the highest sum of costs, and the cheapest interval.
struct Reach {
  Sums peak;
  Sums cheapest;
};

Reach reach_from_left(const Line& line) {
  const Sums cost = sums_before(line, &Point::cost);
  Reach reach{{0}, {0}};
  for (std::size_t s = 1; s < cost.size(); ++s) {
    reach.peak.push_back(std::max(reach.peak.back(), cost[s]));
    reach.cheapest.push_back(
        std::min(reach.cheapest.back(), cost[s] - reach.peak.back()));
  }
  return reach;
}

class NearIntervals : public NearBest {
 public:
  NearIntervals(const Sample& labelled, double allowance)
      : line_(labelled_line(labelled.x[0], labelled.y)),
        slack_(allowance - count_positive(labelled.y)),
        total_(sums_before(line_, &Point::cost).back()),
        left_(reach_from_left(line_)),
        right_(reach_from_left(reversed(line_))) {}

  std::vector<bool> contested(const Sample& rows, Work& work) const override {
    std::vector<bool> open(rows.y.size());
    for (std::size_t i = 0; i < open.size(); ++i) {
      if (i % 65536 == 0) work.poll();
      const double x = rows.x[0][i];
      const std::size_t below = points_below(line_, x);
      const bool tied = below < line_.size() && line_[below].value == x;
      const std::size_t above = line_.size() - below - (tied ? 1 : 0);
      const double cost =
          rows.y[i] == kPositive
              ? std::min(left_.cheapest[below], right_.cheapest[above])
              : total_ - left_.peak[below] - right_.peak[above];
      open[i] = cost <= slack_;
    }
    return open;
  }

  double radius(const Sample& rows, Work& /*work*/) const override {
    const Line line = with_unlabelled(line_, rows.x[0], rows.y);
    const Sums flips = sums_before(line, &Point::flips);
    return count_positive(rows.y) + highest(most_to_end(line, slack_, flips));
  }

  // Two intervals are apart, staggered or nested. Each formula is exact in its
  // own case and too small in the others, so the largest is the answer.
  double diameter(const Sample& rows, Work& /*work*/) const override {
    const Line line = with_unlabelled(line_, rows.x[0], rows.y);
    const Line mirror = reversed(line);
    const Sums count = sums_before(line, &Point::unlabelled);
    const Sums ending = most_to_end(line, slack_, count);
    const Sums starting = reversed(
        most_to_end(mirror, slack_, sums_before(mirror, &Point::unlabelled)));
    double most =
        highest(ending) + highest(most_to_end(line, slack_, negated(count)));
    double ended = -kInfinity;
    double started = -kInfinity;
    for (std::size_t s = 0; s < count.size(); ++s) {
      ended = std::max(ended, ending[s]);
      started = std::max(started, starting[s] + 2 * count[s]);
      most = std::max(
          {most, ended + starting[s], started + ending[s] - 2 * count[s]});
    }
    return most;
  }

 private:
  Line line_;
  double slack_;
  double total_;
  Reach left_;
  Reach right_;
};

class Intervals : public HypothesisClass {
 public:
  Capacity capacity() const override {
    return {[](double n) { return std::log1p(n * (n + 1) / 2); }};
  }

  Hypothesis fit(const Sample& labelled,
                 const Monitor& /*monitor*/) const override {
    const Line line = labelled_line(labelled.x[0], labelled.y);
    const Sums cost = sums_before(line, &Point::cost);
    std::size_t peak = 0;
    std::size_t start = 0;
    std::size_t end = 0;
    for (std::size_t s = 0; s < cost.size(); ++s) {
      if (cost[s] > cost[peak]) peak = s;
      if (cost[s] - cost[peak] < cost[end] - cost[start]) {
        start = peak;
        end = s;
      }
    }
    return {threshold_at(line, start), threshold_at(line, end)};
  }

  std::vector<int> predict(const Hypothesis& ends,
                           const Columns& x) const override {
    require(ends.size() == 2, "an interval has two ends");
    std::vector<int> labels;
    labels.reserve(x[0].size());
    for (const double value : x[0]) {
      labels.push_back(value > ends[0] && value <= ends[1] ? kPositive
                                                           : kNegative);
    }
    return labels;
  }

  std::unique_ptr<NearBest> near_best(const Sample& labelled,
                                      const Hypothesis& /*fitted*/,
                                      double allowance,
                                      Work& /*work*/) const override {
    return std::make_unique<NearIntervals>(labelled, allowance);
  }
};

}  // namespace

ClassPointer make_intervals() { return std::make_unique<Intervals>(); }

}  // namespace vouch
