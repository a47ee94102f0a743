#include "core/bounds/strata.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "core/base/bisect.h"
#include "core/base/normal.h"
#include "core/base/root.h"
#include "core/bounds/gaffke.h"
#include "core/bounds/staircase.h"

namespace vouch {

namespace {

// The staircases lean by the powers of 2 that are so many either side of 1.
constexpr int kMostLean = 6;
// A p-value goes no lower than at this power, where it is about 1e-9.
constexpr double kMostPower = 5;
constexpr double kLeastPower = 0.05;

const std::vector<NestedStaircases>& staircases() {
  static const std::vector<NestedStaircases> all = [] {
    std::vector<NestedStaircases> each;
    for (int k = -kMostLean; k <= kMostLean; ++k)
      each.emplace_back(std::ldexp(1, k));
    return each;
  }();
  return all;
}

// The ratios between two neighbouring edges share a staircase. The edges are
// shares whose odds rise by the root of 2, and the same with a minus sign.
const std::vector<double>& edges() {
  static const std::vector<double> all = [] {
    std::vector<double> each{-kInfinity, kInfinity};
    for (int k = -30; k <= 30; ++k) {
      const double share = 1 / (1 + std::exp2(k / 2.0));
      each.insert(each.end(), {-share, share});
    }
    std::sort(each.begin(), each.end());
    return each;
  }();
  return all;
}

// The number of the last finite edge that is not above a ratio, or 0.
std::size_t piece_of(double ratio) {
  const auto first = edges().begin() + 1;
  return static_cast<std::size_t>(
      std::upper_bound(first, edges().end() - 1, ratio) - first);
}

std::pair<double, double> ends_of(const Stratum& stratum, double ratio) {
  std::pair<double, double> ends{0, 0};
  for (const Term& corner : stratum.corners.excess(ratio)) {
    ends = {std::min(ends.first, corner.value),
            std::max(ends.second, corner.value)};
  }
  return ends;
}

// An empty stratum is weighted as if it had a row.
double rows_of(const Stratum& stratum) { return std::max(stratum.rows, 1.0); }

// The choice rests on the design and the piece, and never on the outcomes. The
// wider of two sums is usually the further inside its range, hence the power.
std::size_t staircase_for(const Strata& strata, std::size_t piece) {
  const auto spread = [&](const Stratum& stratum) {
    const auto [least, most] = ends_of(stratum, std::max(edges()[piece], -1.0));
    return 0.75 * std::log2((most - least) * rows_of(stratum)) -
           0.5 * std::log2(rows_of(stratum));
  };
  const double lean = std::round(spread(strata[1]) - spread(strata[0]));
  return static_cast<std::size_t>(
      std::fmin(std::fmax(lean + kMostLean, 0), 2 * kMostLean));
}

BoundedMean mean_of(const Stratum& stratum, double ratio) {
  Terms values = stratum.units.excess(ratio);
  const double others = stratum.rows - stratum.units.size();
  if (others > 0) values.push_back({0, others});
  const auto [least, most] = ends_of(stratum, ratio);
  return {values, least, most};
}

// It is at most 0 where the two limits of a step put the ratio below this one.
double gap(const Strata& strata, double ratio, const Step& step) {
  const double second =
      rows_of(strata[1]) * mean_of(strata[1], ratio).upper(step.second);
  const double p_value =
      mean_of(strata[0], ratio).p_value(-second / rows_of(strata[0]));
  return normal_quantile(p_value) - normal_quantile(step.first);
}

// Raises `x`, no further than `most`, until each of some falling gaps is at
// most 0. A first pass over a few of them leaves little for the rest to do.
template <typename Gap>
double close_gaps(const Gap& gap_of, std::size_t gaps, double x, double scale,
                  double most) {
  // A gap holds a root of its own, and is known less finely than that is.
  constexpr double kCoarser = 1e3;
  for (const std::size_t stride : {6U, 1U}) {
    for (std::size_t j = stride / 2; j < gaps && x < most; j += stride) {
      const auto own = [&](double at) { return gap_of(j, at) / kCoarser; };
      if (own(x) <= 0) continue;
      x = falling_root(own, std::min(x + scale / 2, (x + most) / 2),
                       scale * kCoarser, x, most);
    }
  }
  return x;
}

double estimate_of(const Strata& strata) {
  const Moments first = strata[0].units.moments(0);
  const Moments second = strata[1].units.moments(0);
  return (first.first + second.first) / (first.den + second.den);
}

// About a standard error of the estimate, and more than 0.
double scale_of(const Strata& strata, double estimate) {
  double squares = 0;
  double den = 0;
  for (const Stratum& stratum : strata) {
    const Moments sums = stratum.units.moments(estimate);
    squares += sums.second + std::pow(ends_of(stratum, estimate).second, 2);
    den += sums.den;
  }
  return std::sqrt(squares) / den;
}

}  // namespace

double strata_p_value(const Strata& strata, double ratio) {
  if (!(estimate_of(strata) < ratio)) return 1;
  const NestedStaircases& nest =
      staircases()[staircase_for(strata, piece_of(ratio))];
  const auto gap_of = [&](std::size_t j, double x) {
    return gap(strata, ratio, nest.step(j, std::exp(-x)));
  };
  const double most = -std::log(kLeastPower);
  const double x =
      close_gaps(gap_of, nest.size(), -std::log(kMostPower), 0.5, most);
  return x < most ? nest.level(std::exp(-x)) : 1;
}

// Within a piece, a test that rejects a ratio rejects all higher ones. So the
// pieces are tried from the top, until one holds a ratio that is not rejected.
double strata_upper(const Strata& strata, double level) {
  const double estimate = estimate_of(strata);
  const double most = strata[0].units.most();
  if (!(estimate < most)) return most;
  const double scale = scale_of(strata, estimate);
  std::vector<double> powers;
  double lowest = 1;
  for (const NestedStaircases& nest : staircases()) {
    powers.push_back(nest.power_for(level));
    for (std::size_t j = 0; j < nest.size(); ++j) {
      const Step step = nest.step(j, powers.back());
      lowest = std::min({lowest, step.first, step.second});
    }
  }
  // What the lowest level rejects, every staircase does.
  const auto lowest_gap = [&](std::size_t, double ratio) {
    return gap(strata, ratio, {lowest, lowest});
  };
  double top = close_gaps(lowest_gap, 1, estimate, scale, most);
  for (std::size_t piece = piece_of(top); top > estimate; --piece) {
    const std::size_t k = staircase_for(strata, piece);
    const NestedStaircases& nest = staircases()[k];
    const auto gap_of = [&](std::size_t j, double ratio) {
      return gap(strata, ratio, nest.step(j, powers[k]));
    };
    const double bottom = std::max(edges()[piece], estimate);
    const double found = close_gaps(gap_of, nest.size(), bottom, scale, top);
    if (found > bottom) return found;
    top = bottom;
  }
  return top;
}

}  // namespace vouch
