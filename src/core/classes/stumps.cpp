// Thresholds on any one feature. A hypothesis is {feature, threshold, rising}:
// a rising one is positive above its threshold, a falling one at or below it.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/bisect.h"
#include "core/classes/hypothesis_class.h"
#include "core/classes/line.h"

namespace vouch {

namespace {

// For each split, `base` plus the field's sum over the positive side.
std::vector<double> by_split(const Line& line, double Point::*field,
                             double base, bool rising) {
  std::vector<double> sums = sums_before(line, field);
  const double total = sums.back();
  for (double& sum : sums) sum = base + (rising ? total - sum : sum);
  return sums;
}

// The stumps on one feature that face one way, and the range of the thresholds
// of those that are near the best: from `lowest` up to, not with, `highest`.
struct Family {
  std::size_t feature;
  bool rising;
  Line labelled;
  double lowest;
  double highest;
};

// A family on some unlabelled rows.
struct Sweep {
  bool rising;
  std::vector<bool> allowed;
  std::vector<std::size_t> point_of_row;
};

// The highest sum before an allowed split, as the terms change.
class BestPrefix {
 public:
  explicit BestPrefix(const std::vector<bool>& allowed) : allowed_(allowed) {
    while (leaves_ < allowed.size()) leaves_ *= 2;
    nodes_.resize(2 * leaves_);
    for (std::size_t split = 0; split < allowed.size(); ++split) add(split, 0);
  }

  // The term of point p is leaf p + 1, since it counts from split p + 1 on.
  void add(std::size_t leaf, double amount) {
    std::size_t at = leaves_ + leaf;
    nodes_[at].sum += amount;
    if (allowed_[leaf]) nodes_[at].best = nodes_[at].sum;
    for (at /= 2; at > 0; at /= 2) {
      const Node& left = nodes_[2 * at];
      const Node& right = nodes_[2 * at + 1];
      nodes_[at] = {left.sum + right.sum,
                    std::max(left.best, left.sum + right.best)};
    }
  }

  double best() const { return nodes_[1].best; }

 private:
  struct Node {
    double sum = 0;
    double best = -kInfinity;
  };

  const std::vector<bool>& allowed_;
  std::size_t leaves_ = 1;
  std::vector<Node> nodes_;
};

// Moves a's split along its line, and keeps b's worst answer to it in a tree.
double farthest_pair(const Sweep& a, const Sweep& b, const Work& work) {
  std::vector<std::size_t> order(a.point_of_row.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::size_t i, std::size_t j) {
    return a.point_of_row[i] < a.point_of_row[j];
  });
  // A row that one split has passed and the other has not changes the count.
  const double step = a.rising == b.rising ? 1 : -1;
  double base = a.rising == b.rising ? 0 : static_cast<double>(order.size());
  BestPrefix tree(b.allowed);
  for (const std::size_t point : b.point_of_row) tree.add(point + 1, step);
  double most = 0;
  auto next = order.begin();
  for (std::size_t split = 0; split < a.allowed.size(); ++split) {
    if (split % 4096 == 0) work.poll();
    if (a.allowed[split]) most = std::max(most, base + tree.best());
    for (; next != order.end() && a.point_of_row[*next] == split; ++next) {
      base += step;
      tree.add(b.point_of_row[*next] + 1, -2 * step);
    }
  }
  return most;
}

class NearStumps : public NearBest {
 public:
  NearStumps(double positives, double allowance)
      : positives_(positives), allowance_(allowance) {}

  void add(std::size_t feature, bool rising, const Line& line) {
    const std::vector<bool> near = allowed(line, rising);
    const auto first = std::find(near.begin(), near.end(), true);
    if (first == near.end()) return;
    const std::size_t low = first - near.begin();
    const std::size_t high =
        near.rend() - std::find(near.rbegin(), near.rend(), true) - 1;
    Family family{feature, rising, line, -kInfinity, kInfinity};
    if (low > 0) family.lowest = line[low - 1].value;
    if (high < line.size()) family.highest = line[high].value;
    families_.push_back(std::move(family));
  }

  std::vector<bool> contested(const Sample& rows, Work& work) const override {
    std::vector<bool> open(rows.y.size());
    for (const Family& family : families_) {
      work.poll();
      const View<double> x = rows.x[family.feature];
      for (std::size_t i = 0; i < open.size(); ++i) {
        const bool needs_above = (rows.y[i] == kNegative) == family.rising;
        if (needs_above ? x[i] > family.lowest : x[i] < family.highest) {
          open[i] = true;
        }
      }
    }
    return open;
  }

  double radius(const Sample& rows, Work& work) const override {
    double most = 0;
    for (const Family& family : families_) {
      work.poll();
      const Line line = line_of(family, rows);
      const std::vector<bool> near = allowed(line, family.rising);
      const std::vector<double> differing =
          by_split(line, &Point::flips, count_positive(rows.y), family.rising);
      for (std::size_t split = 0; split < near.size(); ++split) {
        if (near[split]) most = std::max(most, differing[split]);
      }
    }
    return most;
  }

  double diameter(const Sample& rows, Work& work) const override {
    double points = 0;
    for (const Family& family : families_) {
      points += static_cast<double>(family.labelled.size() + rows.y.size());
    }
    if (!work.spend(100 * points * static_cast<double>(families_.size()))) {
      return NearBest::diameter(rows, work);
    }
    std::vector<Sweep> sweeps;
    double most = 0;
    for (const Family& family : families_) {
      sweeps.push_back(sweep_of(family, rows));
      for (const Sweep& other : sweeps) {
        most = std::max(most, farthest_pair(sweeps.back(), other, work));
      }
    }
    return most;
  }

 private:
  std::vector<bool> allowed(const Line& line, bool rising) const {
    std::vector<bool> near;
    for (const double errors :
         by_split(line, &Point::cost, positives_, rising)) {
      near.push_back(errors <= allowance_);
    }
    return near;
  }

  static Line line_of(const Family& family, const Sample& rows) {
    return with_unlabelled(family.labelled, rows.x[family.feature], rows.y);
  }

  Sweep sweep_of(const Family& family, const Sample& rows) const {
    const Line line = line_of(family, rows);
    Sweep sweep{family.rising, allowed(line, family.rising), {}};
    for (const double value : rows.x[family.feature]) {
      sweep.point_of_row.push_back(points_below(line, value));
    }
    return sweep;
  }

  double positives_;
  double allowance_;
  std::vector<Family> families_;
};

class Stumps : public HypothesisClass {
 public:
  Stumps(std::size_t features, bool rising, bool falling)
      : features_(features) {
    if (rising) directions_.push_back(true);
    if (falling) directions_.push_back(false);
  }

  Capacity capacity() const override {
    const auto families = static_cast<double>(features_ * directions_.size());
    return {[=](double n) { return std::log(2 + families * (n - 1)); }, false,
            features_ == 1 ? static_cast<int>(directions_.size()) : 0};
  }

  Hypothesis fit(const Sample& labelled,
                 const Monitor& monitor) const override {
    Hypothesis best;
    double fewest = kInfinity;
    const double positives = count_positive(labelled.y);
    for (std::size_t j = 0; j < features_; ++j) {
      monitor(static_cast<double>(j) / static_cast<double>(features_));
      const Line line = labelled_line(labelled.x[j], labelled.y);
      for (const bool rising : directions_) {
        const std::vector<double> errors =
            by_split(line, &Point::cost, positives, rising);
        const auto least = std::min_element(errors.begin(), errors.end());
        if (*least >= fewest) continue;
        fewest = *least;
        best = {static_cast<double>(j + 1),
                threshold_at(line, least - errors.begin()), rising ? 1.0 : 0.0};
      }
    }
    return best;
  }

  std::vector<int> predict(const Hypothesis& stump,
                           const Columns& x) const override {
    require(stump.size() == 3, "a stump has three numbers");
    const View<double> values = x[feature_index(stump[0], x)];
    std::vector<int> labels(values.size());
    for (std::size_t i = 0; i < labels.size(); ++i) {
      labels[i] =
          (values[i] > stump[1]) == (stump[2] == 1) ? kPositive : kNegative;
    }
    return labels;
  }

  std::unique_ptr<NearBest> near_best(const Sample& labelled,
                                      const Hypothesis& /*fitted*/,
                                      double allowance,
                                      Work& work) const override {
    auto near =
        std::make_unique<NearStumps>(count_positive(labelled.y), allowance);
    for (std::size_t j = 0; j < features_; ++j) {
      work.poll();
      const Line line = labelled_line(labelled.x[j], labelled.y);
      for (const bool rising : directions_) near->add(j, rising, line);
    }
    return near;
  }

 private:
  std::size_t features_;
  std::vector<bool> directions_;
};

}  // namespace

ClassPointer make_stumps(std::size_t features, bool rising, bool falling) {
  return std::make_unique<Stumps>(features, rising, falling);
}

}  // namespace vouch
