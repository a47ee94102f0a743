#include "core/bounds/stepwise.h"

#include <cstddef>
#include <numeric>

#include "core/bounds/binomial.h"

namespace vouch {

// A test's level only rises as others pass, and the levels of those still open
// sum to delta. Those are Goeman and Solari's two conditions.
std::vector<bool> test_chains(View<double> k, View<double> n, View<int> chain,
                              View<double> share, double alpha, double delta,
                              const Monitor& monitor) {
  const std::size_t count = k.size();
  require(n.size() == count && chain.size() == count && share.size() == count,
          "tests differ in length");
  std::vector<bool> passed(count);
  std::vector<double> held(share.begin(), share.end());
  for (double last = -1;;) {
    const double total = std::accumulate(held.begin(), held.end(), 0.0);
    if (total == last || total == 0) return passed;
    last = total;
    for (std::size_t i = 0; i < count; ++i) {
      if (held[i] == 0) continue;
      monitor(0);
      if (passed[i] ||
          binomial_cdf(k[i], n[i], alpha) <= delta * held[i] / total) {
        passed[i] = true;
        if (i + 1 < count && chain[i + 1] == chain[i]) held[i + 1] += held[i];
        held[i] = 0;
      }
    }
  }
}

}  // namespace vouch
