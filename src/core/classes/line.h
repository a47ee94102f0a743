#ifndef VOUCH_CORE_CLASSES_LINE_H
#define VOUCH_CORE_CLASSES_LINE_H

#include <cstddef>
#include <vector>

#include "core/base/view.h"

// Rows along one feature, with ties merged. Split s lies before point s, so a
// line of q points has the splits 0, ..., q.

namespace vouch {

struct Point {
  double value;
  // What calling it positive, not negative, adds to the labelled errors.
  double cost;
  // The same for disagreements with the fitted labels of the unlabelled rows.
  double flips;
  double unlabelled;
};

using Line = std::vector<Point>;

Line labelled_line(View<double> x, View<int> y);
Line with_unlabelled(const Line& labelled, View<double> x, View<int> fitted);

// The sum of a field before each split.
std::vector<double> sums_before(const Line& line, double Point::*field);

// The number of points below `value`.
std::size_t points_below(const Line& line, double value);

// A threshold t at which `x > t` makes this split.
double threshold_at(const Line& line, std::size_t split);

double count_positive(View<int> y);

}  // namespace vouch

#endif
