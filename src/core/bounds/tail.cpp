#include "core/bounds/tail.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>

#include "core/base/bisect.h"
#include "core/bounds/cumulants.h"

namespace vouch {

namespace {

constexpr double kPi = 3.14159265358979323846;
// Each error of the inversion is aimed at e^-26 of the result.
constexpr double kDigits = 26;
constexpr double kRounding = 1e-10;
constexpr double kLeastChance = 1e-300;
constexpr int kMostNodes = 2000000;

struct Shape {
  double positive = 0;
  double negative = 0;
  double highest = 0;
  double losses = 0;
  double mean = 0;
  double variance = 0;
};

// Without branches, since the signs are as good as random.
Shape shape_of(const Terms& terms) {
  double positive = 0;
  double negative = 0;
  double highest = 0;
  double losses = 0;
  double mean = 0;
  double variance = 0;
  for (const auto& [value, count] : terms) {
    positive += count * static_cast<int>(value > 0);
    negative += count * static_cast<int>(value < 0);
    losses -= count * (value - std::abs(value)) / 2;
    highest = std::max(highest, value);
    mean += count * value;
    variance += count * value * value;
  }
  return {positive, negative, highest, losses, mean, variance};
}

std::vector<double> spread_out(const Terms& terms, double sign) {
  std::vector<double> sizes;
  for (const Term& term : terms) {
    if (sign * term.value <= 0) continue;
    sizes.insert(sizes.end(), static_cast<std::size_t>(term.count),
                 sign * term.value);
  }
  return sizes;
}

// Near the least of K(s) - log(s). Any s between 0 and the pole would be right;
// this one makes the integrand smooth.
double saddlepoint(Cumulants& cumulants, double guess, double pole) {
  double low = 0;
  double high = pole;
  double s = std::min(guess, pole / 2);
  for (int step = 0; step < 200; ++step) {
    const Cumulants::Slopes slopes = cumulants.slopes(s);
    const double slope = slopes.first - 1 / s;
    const double curve = slopes.second + 1 / (s * s);
    if (slope * slope < 1e-3 * curve) break;
    (slope < 0 ? low : high) = s;
    const double next = s - slope / curve;
    s = next > low && next < high ? next : (low + high) / 2;
  }
  return s;
}

// By Poisson's summation formula the trapezoid rule with step 2 pi / T gives
// the sum over whole k of exp(s k T) P(X > k T). Each term is positive, so it
// can only overstate; this T makes all but k = 0 negligible.
double node_spacing(Cumulants& cumulants, double s, double pole, double peak) {
  const double sd = std::sqrt(cumulants.slopes(s).second + 1 / (s * s));
  const double wanted = kDigits - peak + std::log(s * sd * std::sqrt(2 * kPi));
  const double beyond = std::min(0.9 * (pole - s), 7 / sd);
  const double above = (wanted + cumulants.at(s + beyond).real()) / beyond;
  return 2 * kPi / std::max(wanted / s, above);
}

// The tail over exp(K(s)). The log of the integrand's size is concave in
// log(t), so its last slope bounds all that is left out, and that is added.
double integrate(Cumulants& cumulants, double s, double peak, double spacing) {
  double sum = 0.5 / s;
  double last = 0;
  double rest = kInfinity;
  double wanted = 0;
  for (int node = 1; node <= kMostNodes && rest > wanted * sum; ++node) {
    const double t = node * spacing;
    const std::complex<double> log_ratio = cumulants.at({s, t}) - peak;
    const double norm = s * s + t * t;
    const double size = std::exp(log_ratio.real());
    const double angle = log_ratio.imag();
    sum += size * (s * std::cos(angle) + t * std::sin(angle)) / norm;
    const double height = log_ratio.real() - std::log(norm) / 2;
    const double fall =
        node == 1 ? 0 : (last - height) / std::log1p(1.0 / (node - 1));
    last = height;
    rest = fall > 1 ? size / std::sqrt(norm) * node / (fall - 1) : kInfinity;
    // Where a few terms dwarf the others it falls slowly, and fewer digits do.
    wanted = fall < 4 && node > 1000 ? 1e-11 * node * node : 1e-11;
  }
  return (sum + rest) * spacing / kPi;
}

double invert(const Terms& terms, const Shape& shape) {
  if (shape.negative == 0) return 1;
  if (shape.positive == 0) return 0;
  const double sd = std::sqrt(shape.variance);
  const double z = -shape.mean / sd;
  // Far on the wrong side, or where one term outweighs every loss, the tail is
  // nearly 1.
  if (z < -40 || shape.losses < 1e-3 * shape.highest) return 1;
  const double pole = 1 / shape.highest;
  const double guess = (z + std::sqrt(z * z + 4)) / (2 * sd);
  Cumulants cumulants(terms, std::min(guess, pole) + 8 / sd);
  const double s = saddlepoint(cumulants, guess, pole);
  const double peak = cumulants.at(s).real();
  // Chernoff's bound is exp(peak).
  if (peak < std::log(kLeastChance)) return kLeastChance;
  const double spacing = node_spacing(cumulants, s, pole, peak);
  const double share = std::min(1.0, integrate(cumulants, s, peak, spacing));
  return std::min(1.0, std::exp(peak) * share * (1 + kRounding));
}

}  // namespace

// Of a positive and a negative term, the first to run out is dropped, and the
// other starts afresh, since an exponential has no memory.
double tail_by_recursion(const Terms& terms) {
  const std::vector<double> gains = spread_out(terms, 1);
  const std::vector<double> losses = spread_out(terms, -1);
  if (losses.empty()) return 1;
  std::vector<double> chance(gains.size(), 1);
  for (const double loss : losses) {
    double fewer = 0;
    for (std::size_t i = 0; i < gains.size(); ++i) {
      const double scale = 1 / (gains[i] + loss);
      fewer = gains[i] * scale * chance[i] + loss * scale * fewer;
      chance[i] = fewer;
    }
  }
  return gains.empty() ? 0 : std::clamp(chance.back(), kLeastChance, 1.0);
}

double tail_by_inversion(const Terms& terms) {
  return invert(terms, shape_of(terms));
}

double exponential_tail(const Terms& terms) {
  const Shape shape = shape_of(terms);
  const double cells = shape.positive * shape.negative;
  const double nodes = 400 * std::sqrt(shape.positive + shape.negative);
  if (cells == 0 || cells > std::min(nodes, 1e6)) return invert(terms, shape);
  return std::min(1.0, tail_by_recursion(terms) * (1 + kRounding));
}

}  // namespace vouch
