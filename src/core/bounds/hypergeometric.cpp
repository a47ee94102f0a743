#include "core/bounds/hypergeometric.h"

#include <algorithm>

#include "core/base/bisect.h"

#include <Rmath.h>

namespace vouch {

double drawn_cdf(double k, double n, double events, double size) {
  return Rf_phyper(k, events, size - events, n, 1, 0);
}

double most_events(double k, double n, double size, double level) {
  const double possible = size - (n - k);
  const double excluded = least_whole(k, possible, [=](double events) {
    return drawn_cdf(k, n, events, size) <= level;
  });
  return std::min(excluded - 1, possible);
}

double draws_for_power(double size, double events, double allowed, double level,
                       double power, const Monitor& monitor) {
  if (events > allowed) return kInfinity;
  if (allowed >= size) return 0;
  const auto enough = [=](double n) {
    const double refused = least_whole(0, n, [=](double k) {
      return drawn_cdf(k, n, allowed + 1, size) > level;
    });
    return drawn_cdf(refused - 1, n, events, size) >= power;
  };
  // Power rises in a sawtooth, so the search walks down from well past a size
  // that is enough.
  double n = std::min(size, 2 * least_whole(1, size, enough) + 50);
  for (; n >= 1 && enough(n); --n) monitor(0);
  return n + 1;
}

}  // namespace vouch
