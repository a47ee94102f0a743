#include "core/bounds/stepwise.h"

#include <cstddef>
#include <numeric>

namespace vouch {

// A test's level only rises as others pass, and the levels of those still open
// sum to delta. Those are Goeman and Solari's two conditions.
std::vector<bool> test_chains(View<double> p_value, View<int> chain,
                              View<double> share, double delta,
                              const Monitor& monitor) {
  const std::size_t count = p_value.size();
  require(chain.size() == count && share.size() == count,
          "tests differ in length");
  std::vector<bool> passed(count);
  std::vector<double> held(share.begin(), share.end());
  for (double last = -1;;) {
    const double total = std::accumulate(held.begin(), held.end(), 0.0);
    if (total == last || total == 0) return passed;
    last = total;
    monitor(0);
    for (std::size_t i = 0; i < count; ++i) {
      if (held[i] == 0) continue;
      if (passed[i] || p_value[i] <= delta * held[i] / total) {
        passed[i] = true;
        if (i + 1 < count && chain[i + 1] == chain[i]) held[i + 1] += held[i];
        held[i] = 0;
      }
    }
  }
}

}  // namespace vouch
