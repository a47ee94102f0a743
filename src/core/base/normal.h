#ifndef VOUCH_CORE_BASE_NORMAL_H
#define VOUCH_CORE_BASE_NORMAL_H

#include <algorithm>
#include <cmath>

// The normal distribution without R's library, so that threads may use it.

namespace vouch {

inline double normal_cdf(double z) {
  return std::erfc(-z / std::sqrt(2.0)) / 2;
}

// Newton's method on the log of the smaller tail, which is concave.
inline double normal_quantile(double chance) {
  const double tail = std::max(std::min(chance, 1 - chance), 1e-300);
  double z = -std::sqrt(-2 * std::log(2 * tail));
  for (int step = 0; step < 7; ++step) {
    const double below = normal_cdf(z);
    const double density = std::exp(-z * z / 2) * 0.3989422804014327;
    z -= std::log(below / tail) * below / density;
  }
  return chance < 0.5 ? z : -z;
}

}  // namespace vouch

#endif
