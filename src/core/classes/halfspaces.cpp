// A hypothesis is an intercept and slopes, positive where its score is above 0.
//
// Write a row as its sign times (1, x). A halfspace that is right on some rows
// is right on every point in their cone. One with at most k errors is right on
// the whole of one of any k + 1 disjoint sets of rows. So a point that lies in
// the cones of k + 1 disjoint sets, its witnesses, is not contested.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>
#include <utility>

#include "core/classes/hypothesis_class.h"
#include "core/linear/cone.h"
#include "core/linear/logistic.h"
#include "core/linear/separator.h"

namespace vouch {

namespace {

// A sign, then the features.
using Row = std::vector<double>;

double sign_of(int label) { return label == kPositive ? 1 : -1; }

Row row_at(const Sample& rows, std::size_t i) {
  Row row{sign_of(rows.y[i])};
  for (const View<double>& column : rows.x) row.push_back(column[i]);
  return row;
}

// An order that looks random, so that the settled points soon surround the
// rest, yet depends on the values alone and keeps equal rows together.
std::vector<std::pair<std::uint64_t, std::size_t>> scattered(const Columns& x) {
  std::vector<std::pair<std::uint64_t, std::size_t>> order(row_count(x));
  for (std::size_t i = 0; i < order.size(); ++i) {
    std::uint64_t key = 0;
    for (const View<double>& column : x) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &column[i], sizeof bits);
      key = (key ^ bits) * 0x9E3779B97F4A7C15ULL;
      key ^= key >> 29U;
    }
    order[i] = {key * 0x9E3779B97F4A7C15ULL, i};
  }
  std::sort(order.begin(), order.end());
  return order;
}

class NearHalfspaces : public NearBest {
 public:
  NearHalfspaces(const Sample& labelled, const Hypothesis& fitted,
                 double allowance, Work& work)
      : cone_(labelled.x.size() + 1), allowance_(allowance) {
    std::map<Row, double> copies;
    for (std::size_t i = 0; i < labelled.y.size(); ++i) {
      if (i % 4096 == 0) work.poll();
      ++copies[row_at(labelled, i)];
    }
    for (const View<double>& column : labelled.x) {
      units_.push_back(standardise(column));
    }
    for (const auto& [row, count] : copies) {
      rows_.push_back(row);
      stock_.push_back(count);
      cone_.add(direction(row));
    }
    set_conflicts_aside(fitted, work);
  }

  std::vector<bool> contested(const Sample& rows, Work& work) const override {
    std::vector<bool> open(rows.y.size());
    // Every member is right on these, so one witness among them is enough.
    Cone settled(units_.size() + 1);
    Row last;
    bool last_open = true;
    for (const auto& entry : scattered(rows.x)) {
      const Row row = row_at(rows, entry.second);
      if (row != last) last_open = !settle(row, settled, work);
      open[entry.second] = last_open;
      last = row;
      work.advance(1 / static_cast<double>(open.size()));
    }
    return open;
  }

 private:
  Row direction(Row row) const {
    double length = 1;
    for (std::size_t j = 1; j < row.size(); ++j) {
      row[j] = row[0] * (row[j] - units_[j - 1].centre) / units_[j - 1].scale;
      length += row[j] * row[j];
    }
    for (double& value : row) value /= std::sqrt(length);
    return row;
  }

  // Takes up to `wanted` disjoint witnesses for a row from the stock.
  double take_witnesses(const Row& row, double wanted,
                        std::vector<double>& stock, Work& work) const {
    double found = 0;
    const auto take = [&](const std::vector<std::size_t>& set) {
      double times = wanted - found;
      for (const std::size_t i : set) times = std::min(times, stock[i]);
      for (const std::size_t i : set) stock[i] -= times;
      found += times;
    };
    const auto twin = std::lower_bound(rows_.begin(), rows_.end(), row);
    if (twin != rows_.end() && *twin == row) {
      take({static_cast<std::size_t>(twin - rows_.begin())});
    }
    const Row target = direction(row);
    while (found < wanted) {
      const std::vector<std::size_t> set = cone_.witness(target, stock, work);
      if (set.empty()) break;
      take(set);
    }
    return found;
  }

  // A row together with a witness for its opposite label costs every halfspace
  // an error, which leaves one fewer for the other rows.
  void set_conflicts_aside(const Hypothesis& fitted, Work& work) {
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      Row opposite = rows_[i];
      double score = fitted[0];
      for (std::size_t j = 1; j < opposite.size(); ++j) {
        score += fitted[j] * opposite[j];
      }
      if ((score > 0) == (opposite[0] > 0)) continue;
      opposite[0] = -opposite[0];
      const double copies = std::exchange(stock_[i], 0);
      const double conflicts = take_witnesses(opposite, copies, stock_, work);
      stock_[i] = copies - conflicts;
      allowance_ -= conflicts;
    }
  }

  bool settle(const Row& row, Cone& settled, Work& work) const {
    const Row target = direction(row);
    if (!settled.witness(target, {}, work).empty()) return true;
    if (!work.spend(static_cast<double>(stock_.size()))) return false;
    std::vector<double> stock = stock_;
    if (take_witnesses(row, allowance_ + 1, stock, work) <= allowance_) {
      return false;
    }
    settled.add(target);
    return true;
  }

  std::vector<Standard> units_;
  std::vector<Row> rows_;
  std::vector<double> stock_;
  Cone cone_;
  double allowance_;
};

class Halfspaces : public HypothesisClass {
 public:
  explicit Halfspaces(std::size_t features)
      : features_(static_cast<double>(features)) {}

  // Cover's count, twice the sum of choose(n - 1, i) for i up to d.
  Capacity capacity() const override {
    return {[d = features_](double n) {
      double term = 0;
      double sum = 0;
      for (int i = 1; i <= std::min(d, n - 1); ++i) {
        term += std::log((n - i) / i);
        sum = std::max(sum, term) + std::log1p(std::exp(-std::abs(sum - term)));
      }
      return std::log(2.0) + sum;
    }};
  }

  Hypothesis fit(const Sample& labelled,
                 const Monitor& monitor) const override {
    std::vector<double> sign;
    for (const int label : labelled.y) sign.push_back(sign_of(label));
    return fit_separator(labelled.x, sign, monitor);
  }

  std::vector<int> predict(const Hypothesis& coefficients,
                           const Columns& x) const override {
    std::vector<int> labels;
    for (const double score : linear_scores(coefficients, x)) {
      labels.push_back(score > 0 ? kPositive : kNegative);
    }
    return labels;
  }

  std::unique_ptr<NearBest> near_best(const Sample& labelled,
                                      const Hypothesis& fitted,
                                      double allowance,
                                      Work& work) const override {
    require(fitted.size() == labelled.x.size() + 1, "wrong number of slopes");
    return std::make_unique<NearHalfspaces>(labelled, fitted, allowance, work);
  }

 private:
  double features_;
};

}  // namespace

ClassPointer make_halfspaces(std::size_t features) {
  return std::make_unique<Halfspaces>(features);
}

}  // namespace vouch
