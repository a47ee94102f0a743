#include "core/scores/concordance.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

namespace vouch {

namespace {

// Times that differ by less than this share are tied, as in
// survival::survfit().
constexpr double kTimeSlack = 1.5e-8;

// The mass of some rows at each rank of their scores (Fenwick's tree).
class Masses {
 public:
  explicit Masses(std::size_t ranks) : sums_(ranks + 1) {}

  void add(std::size_t rank, double mass) {
    total_ += mass;
    for (std::size_t i = rank + 1; i < sums_.size(); i += i & (0 - i))
      sums_[i] += mass;
  }
  // The mass below a rank, with half of that at it.
  double below(std::size_t rank) const {
    return (before(rank) + before(rank + 1)) / 2;
  }
  double total() const { return total_; }

 private:
  double before(std::size_t rank) const {
    double sum = 0;
    for (std::size_t i = rank; i > 0; i -= i & (0 - i)) sum += sums_[i];
    return sum;
  }

  std::vector<double> sums_;
  double total_ = 0;
};

// Each row's rank by some value, from 0. Those within `slack` share a rank.
std::vector<std::size_t> ranks_of(View<double> value, View<unsigned> rows,
                                  double slack) {
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return value[rows[a]] < value[rows[b]];
  });
  std::vector<std::size_t> ranks(rows.size());
  for (std::size_t i = 1; i < order.size(); ++i) {
    const double last = value[rows[order[i - 1]]];
    const double reach = slack > 0 ? last + slack * std::abs(last) : last;
    ranks[order[i]] =
        ranks[order[i - 1]] + (value[rows[order[i]]] > reach ? 1 : 0);
  }
  return ranks;
}

// The mass of the rows that one is compared with, and of those it agrees with.
struct Pairs {
  double all = 0;
  double agreeing = 0;
};

}  // namespace

double concordance_of(const ScoredRows& all, View<unsigned> rows,
                      Span<double> values) {
  require(all.time.size() == all.score.size(), "a concordance needs times");
  const std::vector<std::size_t> rank = ranks_of(all.score, rows, 0);
  const std::vector<std::size_t> time = ranks_of(all.time, rows, kTimeSlack);
  // At each time, its events come in one step and its other rows in the next.
  std::vector<std::vector<std::size_t>> steps(2 * rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    steps[2 * time[i] + (all.event[rows[i]] == 1 ? 0 : 1)].push_back(i);
  }
  const auto add = [&](Masses& masses, std::size_t step) {
    for (const std::size_t i : steps[step])
      masses.add(rank[i], all.mass(rows[i]));
  };
  std::vector<Pairs> pairs(rows.size());
  Masses earlier(rows.size());
  Pairs sum;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    for (const std::size_t i : steps[step]) {
      pairs[i] = {earlier.total(), earlier.total() - earlier.below(rank[i])};
      sum.all += all.mass(rows[i]) * pairs[i].all;
      sum.agreeing += all.mass(rows[i]) * pairs[i].agreeing;
    }
    if (step % 2 == 0) add(earlier, step);
  }
  if (!(sum.all > 0)) return std::nan("");
  Masses later(rows.size());
  for (std::size_t step = steps.size(); step-- > 0; add(later, step)) {
    if (step % 2 == 1) continue;
    for (const std::size_t i : steps[step]) {
      pairs[i].all += later.total();
      pairs[i].agreeing += later.below(rank[i]);
    }
  }
  const double share = std::clamp(sum.agreeing / sum.all, 0.0, 1.0);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    values[rows[i]] = share + later.total() *
                                  (pairs[i].agreeing - share * pairs[i].all) /
                                  sum.all;
  }
  return share;
}

}  // namespace vouch
