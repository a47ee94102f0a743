#ifndef VOUCH_CORE_BASE_ROOT_H
#define VOUCH_CORE_BASE_ROOT_H

#include <algorithm>
#include <cmath>

namespace vouch {

// Where a falling function crosses 0, between `least` and `most`. The answer is
// `most` or a point at which the function was seen to be at most 0, so what
// error remains widens an upper limit. It falls by about 1 over each `step`.
template <typename Function>
double falling_root(const Function& function, double guess, double step,
                    double least, double most) {
  constexpr double kSlack = 1e-9;
  double low = least;
  double high = most;
  double x = guess;
  double last_x = 0;
  double last_y = 0;
  for (int turn = 0; turn < 200; ++turn) {
    const double y = function(x) + kSlack;
    if (std::abs(y) <= kSlack) return x;
    (y < 0 ? high : low) = x;
    if (high - low <= 1e-14 * std::abs(x)) break;
    double next = x + y * (turn == 0 ? step : (x - last_x) / (last_y - y));
    // Secants can creep, so later on every other turn halves the bracket.
    if (!(next > low && next < high) || (turn > 8 && turn % 2 == 0)) {
      step *= 4;
      next = std::clamp((low + high) / 2, x - step, x + step);
      if (!std::isfinite(next)) break;
    }
    last_x = x;
    last_y = y;
    x = next;
  }
  return high;
}

}  // namespace vouch

#endif
