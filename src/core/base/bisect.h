#ifndef VOUCH_CORE_BASE_BISECT_H
#define VOUCH_CORE_BASE_BISECT_H

#include <algorithm>
#include <cmath>
#include <limits>

namespace vouch {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The least whole number in [low, high] that passes a test which stays true
// once it is true; infinity when there is none.
template <typename Test>
double least_whole(double low, double high, const Test& passes) {
  double failed = low - 1;
  double passed = low;
  for (double step = 1; !passes(passed); step *= 2) {
    if (passed >= high) return kInfinity;
    failed = passed;
    passed = std::min(high, passed + step);
  }
  while (passed - failed > 1) {
    const double middle = std::floor((passed + failed) / 2);
    (passes(middle) ? passed : failed) = middle;
  }
  return passed;
}

// Narrows the edge of a confidence set from a value outside it and one inside.
// The answer is on the outside, so the remaining error widens the interval.
template <typename Test>
double outer_edge(double outside, double inside, const Test& is_outside) {
  for (int step = 0; step < 52; ++step) {
    const double middle = (outside + inside) / 2;
    (is_outside(middle) ? outside : inside) = middle;
  }
  return outside;
}

}  // namespace vouch

#endif
