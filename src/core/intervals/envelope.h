#ifndef VOUCH_CORE_INTERVALS_ENVELOPE_H
#define VOUCH_CORE_INTERVALS_ENVELOPE_H

#include <cmath>
#include <cstddef>
#include <vector>

#include "core/base/monitor.h"
#include "core/base/view.h"

namespace vouch {

// How far the probability can move: one Euclidean constant, or a weighted L1
// distance with a constant for each feature.
struct Smoothness {
  std::vector<double> lambda;
  bool euclidean;

  // From a bound on the mean squared distance along each feature.
  template <typename Squared>
  double slack(const Squared& squared) const;
};

// Groups of rows that each bound a function from above: by the group's height,
// plus the slack over the mean distance to its rows.
struct Anchors {
  Columns centre;
  Columns spread;
  View<double> height;
};

// For each point, the least of these bounds and `cap`. After its coordinates, a
// point may have a spread along each feature, if it stands for a group. Unless
// `source` is empty it gets the anchor that gave the bound, or -1.
void lower_envelope(const Anchors& anchors, const Smoothness& smoothness,
                    const Columns& points, double cap, Span<double> bound,
                    Span<int> source, int threads, const Monitor& monitor);

template <typename Squared>
double Smoothness::slack(const Squared& squared) const {
  double sum = 0;
  for (std::size_t j = 0; j < lambda.size(); ++j) {
    sum += euclidean ? squared(j) : lambda[j] * std::sqrt(squared(j));
  }
  return euclidean ? lambda[0] * std::sqrt(sum) : sum;
}

}  // namespace vouch

#endif
