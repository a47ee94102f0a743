#include "core/bounds/approximate.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/bounds/gaffke.h"

namespace vouch {

namespace {

// Further from the estimate than any unit, or the guess if that is further yet.
// Units that all agree suggest nothing, and leave the support as it is.
Corner worst_corner(const UnitSample& sample, const Unseen& unseen) {
  const double estimate = sample.estimate();
  const double worst =
      std::fmax(unseen.high,
                estimate + unseen.stretch * (sample.highest_unit() - estimate));
  const bool spread = worst - estimate > 1e-9 * std::abs(estimate);
  return spread ? Corner{worst, 1} : sample.support().high;
}

// The unseen unit counts in full until the sample has shown as much spread as a
// few such units would, and then falls to Jeffreys's half.
double share_of_unseen(const UnitSample& sample) {
  const double estimate = sample.estimate();
  const double seen =
      sample.moments(estimate).second / std::pow(sample.reach(estimate), 2);
  return 0.5 + 2 / (4 + seen);
}

// The sample with its unseen unit, or nothing if it sets no upper limit.
std::optional<UnitSample> with_unseen(const UnitSample& sample,
                                      const Unseen& unseen) {
  if (!(sample.estimate() < sample.most()) || sample.size() < 2)
    return std::nullopt;
  Support support = sample.support();
  support.scale = unseen.size;
  if (unseen.stretch > 0) support.high = worst_corner(sample, unseen);
  if (std::isinf(support.high.num)) return std::nullopt;
  support.scale *= share_of_unseen(sample.with_support(support));
  return sample.with_support(support);
}

}  // namespace

double approximate_upper(const UnitSample& sample, const Unseen& unseen,
                         double level) {
  const std::optional<UnitSample> padded = with_unseen(sample, unseen);
  return padded ? std::min(sample.most(), gaffke_upper(*padded, level))
                : sample.most();
}

double approximate_p_value(const UnitSample& sample, const Unseen& unseen,
                           double ratio) {
  const std::optional<UnitSample> padded = with_unseen(sample, unseen);
  return padded ? gaffke_p_value(*padded, ratio) : 1;
}

}  // namespace vouch
