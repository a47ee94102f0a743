#include "core/bounds/band.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "core/bounds/binomial.h"

#include <Rmath.h>

namespace vouch {

namespace {

// The chances of a run of counts, from the `first`.
struct Counts {
  std::size_t first;
  std::vector<double> chance;
};

// Adds a Poisson count, and keeps the totals from `least` up to `end`.
Counts add_poisson(const Counts& before, double mean, std::size_t least,
                   std::size_t end) {
  Counts after{least, std::vector<double>(end - least)};
  double term = std::exp(-mean);
  for (std::size_t more = 0; term > 1e-17 || static_cast<double>(more) < mean;
       ++more) {
    const std::size_t start = before.first + more;
    const std::size_t stop = std::min(end, start + before.chance.size());
    for (std::size_t total = std::max(least, start); total < stop; ++total)
      after.chance[total - least] += term * before.chance[total - start];
    term *= mean / static_cast<double>(more + 1);
  }
  return after;
}

}  // namespace

// The band holds if, for each k, fewer than k of n uniform values lie below the
// lower limit for a count of k. Those values are a Poisson process, given that
// it ends at n; this is Noe's recursion in that form. Paths that are too
// unlikely to follow count as failures.
double band_failure(double n, double local, const Monitor& monitor) {
  Counts counts{0, {1}};
  double reached = 0;
  for (std::size_t k = 1; static_cast<double>(k) <= n; ++k) {
    monitor(0);
    const double edge = exact_lower(static_cast<double>(k), n, local);
    const double far = n * edge - 7 * std::sqrt(n * edge * (1 - edge)) - 12;
    const auto least = static_cast<std::size_t>(std::max(far, 0.0));
    counts = add_poisson(counts, n * (edge - reached), least, k);
    reached = edge;
  }
  double holds = 0;
  for (std::size_t i = 0; i < counts.chance.size(); ++i) {
    const double left = n - static_cast<double>(counts.first + i);
    holds += counts.chance[i] * Rf_dpois(left, n * (1 - reached), 0);
  }
  constexpr double kRounding = 1e-10;
  return std::max(0.0, 1 - holds / Rf_dpois(n, n, 0)) + kRounding;
}

double band_level(double n, double level, const Monitor& monitor) {
  if (n <= 1) return level;
  // Bonferroni's level is always safe.
  double safe = level / n;
  double local = level / (1 + std::pow(std::log(n), 2));
  for (int turn = 0; turn < 6; ++turn) {
    const double spent = band_failure(n, local, monitor) / level;
    if (spent <= 1) safe = std::max(safe, local);
    if (spent <= 1 && spent > 0.98) break;
    local = std::clamp(local * std::pow(0.99 / spent, 1.15), level / n, level);
  }
  return safe;
}

}  // namespace vouch
