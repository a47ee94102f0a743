// At the true rate p the terms u (y - p), with u the weight over its bound,
// have mean zero. So the product of 1 + stake u (y - p) has mean one, as has a
// mixture over stakes, and by Markov's inequality it rarely reaches 1 / level.

#include "core/binning/weighted.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/bisect.h"

namespace vouch {

namespace {

constexpr int kKnots = 128;
constexpr double kKnotsPerHalving = 4;
constexpr int kStakes = 48;

// Each u is shared between the knots on either side of it, keeping its mean.
// The log of a factor is concave in u, so this can only understate the product.
class Histogram {
 public:
  void add(double u) {
    if (u <= 0) return;
    const int above = static_cast<int>(
        std::min(kKnots - 1.0, -kKnotsPerHalving * std::log2(u)));
    const double share = std::clamp(
        (u - knot(above + 1)) / (knot(above) - knot(above + 1)), 0.0, 1.0);
    mass_[above] += share;
    mass_[above + 1] += 1 - share;
  }

  double log_product(double slope) const {
    double sum = 0;
    for (int k = 0; k < kKnots; ++k) {
      if (mass_[k] > 0) sum += mass_[k] * std::log1p(slope * knot(k));
    }
    return sum;
  }

 private:
  static double knot(int k) {
    return k < kKnots ? std::exp2(-k / kKnotsPerHalving) : 0;
  }

  std::array<double, kKnots + 1> mass_{};
};

// The stakes start from the best one for equal weights and a rate of a half.
// They and their shares, which sum to less than 1, depend on no row's values.
double betting_lower(const Histogram& hits, const Histogram& misses,
                     double estimate, double rows, double level) {
  const double first = std::min(0.9, std::sqrt(-8 * std::log(level) / rows));
  return outer_edge(0, estimate, [&](double rate) {
    double wealth = 0;
    for (int j = 0; j < kStakes; ++j) {
      const double stake = first * std::exp2(j / 2.0);
      if (stake * rate >= 1) break;
      wealth += 2 / ((j + 2.0) * (j + 3.0)) *
                std::exp(hits.log_product(stake * (1 - rate)) +
                         misses.log_product(-stake * rate));
    }
    return wealth * level >= 1;
  });
}

WeightedRate rate_in(const std::vector<unsigned>& rows, View<int> event,
                     View<double> weight, double most, double level) {
  Histogram hits;
  Histogram misses;
  double sum = 0;
  double sum_hits = 0;
  double squares = 0;
  for (const unsigned i : rows) {
    const double u = weight[i] / most;
    require(u >= 0 && u <= 1, "a weight is out of bounds");
    (event[i] == 1 ? hits : misses).add(u);
    sum += u;
    sum_hits += event[i] == 1 ? u : 0;
    squares += u * u;
  }
  if (squares == 0) return {std::nan(""), 0, {0, 1}};
  const double estimate = sum_hits / sum;
  const auto n = static_cast<double>(rows.size());
  return {estimate,
          sum * sum / squares,
          {betting_lower(hits, misses, estimate, n, level),
           1 - betting_lower(misses, hits, 1 - estimate, n, level)}};
}

}  // namespace

std::vector<WeightedRate> weighted_rates(View<int> bin, std::size_t bins,
                                         View<int> event, View<double> weight,
                                         double most, double level,
                                         const Monitor& monitor) {
  require(event.size() == bin.size() && weight.size() == bin.size(),
          "columns differ in length");
  std::vector<std::vector<unsigned>> members(bins);
  for (unsigned i = 0; i < bin.size(); ++i) {
    if (is_code(bin[i], bins)) members[bin[i] - 1].push_back(i);
  }
  std::vector<WeightedRate> rates(bins);
  for (std::size_t b = 0; b < bins; ++b) {
    monitor(0);
    rates[b] = rate_in(members[b], event, weight, most, level);
  }
  return rates;
}

}  // namespace vouch
