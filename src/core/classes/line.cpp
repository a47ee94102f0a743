#include "core/classes/line.h"

#include <algorithm>

#include "core/base/bisect.h"
#include "core/classes/hypothesis_class.h"

namespace vouch {

namespace {

double cost_of(int label) { return label == kPositive ? -1 : 1; }

// Sorts the points from `sorted` on into those before it, and merges ties.
Line arrange(Line points, std::size_t sorted) {
  const auto by_value = [](const Point& a, const Point& b) {
    return a.value < b.value;
  };
  const auto middle = points.begin() + static_cast<std::ptrdiff_t>(sorted);
  std::sort(middle, points.end(), by_value);
  std::inplace_merge(points.begin(), middle, points.end(), by_value);
  std::size_t size = 0;
  for (const Point& point : points) {
    if (size == 0 || points[size - 1].value != point.value) {
      points[size++] = point;
      continue;
    }
    points[size - 1].cost += point.cost;
    points[size - 1].flips += point.flips;
    points[size - 1].unlabelled += point.unlabelled;
  }
  points.resize(size);
  return points;
}

}  // namespace

Line labelled_line(View<double> x, View<int> y) {
  Line points(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    points[i] = {x[i], cost_of(y[i]), 0, 0};
  }
  return arrange(std::move(points), 0);
}

Line with_unlabelled(const Line& labelled, View<double> x, View<int> fitted) {
  Line points = labelled;
  points.reserve(labelled.size() + x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    points.push_back({x[i], 0, cost_of(fitted[i]), 1});
  }
  return arrange(std::move(points), labelled.size());
}

std::vector<double> sums_before(const Line& line, double Point::*field) {
  std::vector<double> sums{0};
  for (const Point& point : line) sums.push_back(sums.back() + point.*field);
  return sums;
}

std::size_t points_below(const Line& line, double value) {
  return std::partition_point(
             line.begin(), line.end(),
             [=](const Point& point) { return point.value < value; }) -
         line.begin();
}

double threshold_at(const Line& line, std::size_t split) {
  if (split == 0) return -kInfinity;
  if (split == line.size()) return kInfinity;
  // Between neighbouring doubles, the middle may round up to the higher one.
  const double middle = line[split - 1].value / 2 + line[split].value / 2;
  return middle < line[split].value ? middle : line[split - 1].value;
}

double count_positive(View<int> y) {
  return static_cast<double>(std::count(y.begin(), y.end(), kPositive));
}

}  // namespace vouch
