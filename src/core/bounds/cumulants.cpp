#include "core/bounds/cumulants.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

namespace vouch {

namespace {

constexpr double kMostPooled = 0.5;
// The series stops where the powers of its largest term fall below e^-38.
constexpr double kDepth = 38;
constexpr std::size_t kLanes = 8;
constexpr std::size_t kMostOrder = 56;

using Lanes = std::array<double, kLanes>;

// Several terms at a time, since each one's powers wait on each other. They are
// named one by one so that they stay in registers.
void add_powers(const Lanes& x, const Lanes& counts,
                std::vector<double>& sums) {
  double largest = 0;
  for (const double value : x) largest = std::max(largest, std::abs(value));
  const double needed = 2 - kDepth / std::log(std::max(largest, 1e-300));
  const auto order = std::min(kMostOrder, static_cast<std::size_t>(needed));
  if (sums.size() < order) sums.resize(order);
  const auto [x0, x1, x2, x3, x4, x5, x6, x7] = x;
  auto [p0, p1, p2, p3, p4, p5, p6, p7] = counts;
  double* sum = sums.data();
  for (std::size_t k = 0; k < order; ++k) {
    p0 *= x0;
    p1 *= x1;
    p2 *= x2;
    p3 *= x3;
    p4 *= x4;
    p5 *= x5;
    p6 *= x6;
    p7 *= x7;
    sum[k] += ((p0 + p1) + (p2 + p3)) + ((p4 + p5) + (p6 + p7));
  }
}

std::complex<double> times(std::complex<double> a, std::complex<double> b) {
  return {a.real() * b.real() - a.imag() * b.imag(),
          a.real() * b.imag() + a.imag() * b.real()};
}

std::complex<double> plain_log(std::complex<double> x) {
  return {std::log(x.real() * x.real() + x.imag() * x.imag()) / 2,
          std::atan2(x.imag(), x.real())};
}

}  // namespace

Cumulants::Cumulants(const Terms& terms, double radius) : terms_(terms) {
  pool(radius);
}

void Cumulants::pool(double radius) {
  radius_ = radius;
  apart_.clear();
  series_.clear();
  Lanes x{};
  Lanes counts{};
  std::size_t lane = 0;
  for (const Term& term : terms_) {
    if (std::abs(term.value) * radius > kMostPooled) {
      apart_.push_back(term);
      continue;
    }
    x[lane] = term.value * radius;
    counts[lane] = term.count;
    if (++lane < kLanes) continue;
    add_powers(x, counts, series_);
    lane = 0;
  }
  for (; lane < kLanes; ++lane) x[lane] = counts[lane] = 0;
  add_powers(x, counts, series_);
  for (std::size_t k = 0; k < series_.size(); ++k) {
    series_[k] /= static_cast<double>(k + 1);
  }
}

std::complex<double> Cumulants::at(std::complex<double> s) {
  const double reach = std::sqrt(s.real() * s.real() + s.imag() * s.imag());
  if (reach > radius_) pool(2 * reach);
  const std::complex<double> x = s / radius_;
  std::complex<double> sum = 0;
  for (auto k = series_.rbegin(); k != series_.rend(); ++k) {
    sum = times(sum + *k, x);
  }
  // One log serves a run of single terms, until their product nears overflow.
  std::complex<double> product = 1;
  for (const Term& term : apart_) {
    const std::complex<double> factor = 1.0 - s * term.value;
    if (term.count != 1) {
      sum -= term.count * plain_log(factor);
      continue;
    }
    product = times(product, factor);
    const double size = std::abs(product.real()) + std::abs(product.imag());
    if (size < 1e60 && size > 1e-60) continue;
    sum -= plain_log(product);
    product = 1;
  }
  return sum - plain_log(product);
}

Cumulants::Slopes Cumulants::slopes(double s) {
  if (s > radius_) pool(2 * s);
  const double x = s / radius_;
  Slopes found{0, 0};
  for (std::size_t k = series_.size(); k > 0; --k) {
    found.second = found.second * x + found.first;
    found.first = found.first * x + static_cast<double>(k) * series_[k - 1];
  }
  found = {found.first / radius_, found.second / radius_ / radius_};
  for (const Term& term : apart_) {
    const double tilted = term.value / (1 - s * term.value);
    found.first += term.count * tilted;
    found.second += term.count * tilted * tilted;
  }
  return found;
}

}  // namespace vouch
