#include "core/intervals/monotone.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>

#include "core/base/parallel.h"
#include "core/bounds/binomial.h"
#include "core/intervals/sorted.h"

namespace vouch {

namespace {

using Run = std::pair<std::size_t, std::size_t>;

double length(const Run& run) {
  return static_cast<double>(run.second - run.first);
}

// Runs of doubling lengths, each stepped by an eighth of its length. They
// depend on the x's alone.
std::vector<Run> list_runs(const Sorted& rows) {
  std::vector<Run> runs;
  const std::size_t shortest = std::max<std::size_t>(8, rows.size() / 2048);
  for (std::size_t size = shortest; size / 2 < std::max(rows.size(), shortest);
       size *= 2) {
    for (std::size_t end = size / 8; end < rows.size() + size;
         end += size / 8) {
      const Run run{rows.place_from(end > size ? end - size : 0),
                    rows.place_from(end)};
      if (length(run) > 0) runs.push_back(run);
    }
  }
  std::sort(runs.begin(), runs.end());
  runs.erase(std::unique(runs.begin(), runs.end()), runs.end());
  return runs;
}

// A step function: each value holds from its place until the next one.
using Steps = std::vector<std::pair<std::size_t, double>>;

// A run bounds the probability from below at its last value and beyond.
Steps lower_steps(const Sorted& rows, std::vector<Run> runs,
                  double level_per_row, const Monitor& monitor) {
  std::stable_sort(runs.begin(), runs.end(), [](const Run& a, const Run& b) {
    return a.second < b.second;
  });
  Steps steps{{0, 0}};
  for (const Run& run : runs) {
    monitor(0);
    const double n = length(run);
    const double k = rows.events(run.first, run.second);
    // A tail is far cheaper than a quantile, and most runs improve nothing.
    if (binomial_cdf(n - k, n, 1 - steps.back().second) > level_per_row * n) {
      continue;
    }
    const double lower = unequal_lower(k, n, level_per_row * n);
    if (lower > steps.back().second) {
      steps.emplace_back(rows.place_until(run.second - 1), lower);
    }
  }
  return steps;
}

// A run bounds it from above at its first value and before.
Steps upper_steps(const Sorted& rows, const std::vector<Run>& runs,
                  double level_per_row, const Monitor& monitor) {
  Steps steps;
  double least = 1;
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
    monitor(0);
    const double n = length(*run);
    const double k = rows.events(run->first, run->second);
    if (binomial_cdf(k, n, least) > level_per_row * n) continue;
    const double upper = unequal_upper(k, n, level_per_row * n);
    if (upper < least) {
      steps.emplace_back(rows.place_from(run->first + 1), least);
      least = upper;
    }
  }
  steps.emplace_back(0, least);
  std::reverse(steps.begin(), steps.end());
  return steps;
}

// Pools adjacent violators.
Steps isotonic_steps(const Sorted& rows) {
  Steps steps;
  for (std::size_t end = 0; end < rows.size();) {
    Run block{end, rows.place_from(end + 1)};
    end = block.second;
    const auto rate = [&] {
      return rows.events(block.first, end) / length(block);
    };
    while (!steps.empty() && steps.back().second >= rate()) {
      block.first = steps.back().first;
      steps.pop_back();
    }
    steps.emplace_back(block.first, rate());
  }
  return steps;
}

double value_at(const Steps& steps, std::size_t place) {
  const auto after = std::partition_point(
      steps.begin(), steps.end(),
      [=](const auto& step) { return step.first <= place; });
  return std::prev(after)->second;
}

}  // namespace

std::vector<Piece> monotone_band(View<double> x, View<int> event, double delta,
                                 int threads, const Monitor& monitor) {
  require(x.size() == event.size() && !x.empty(), "no rows to fit");
  const Sorted rows(x, event, threads, monitor);
  const std::vector<Run> runs = list_runs(rows);
  double total = 0;
  for (const Run& run : runs) total += length(run);
  // Sharing delta by length gives each scale about the same part.
  const double level_per_row = delta / 2 / total;
  const Steps estimate = isotonic_steps(rows);
  const Steps lower = lower_steps(rows, runs, level_per_row, monitor);
  const Steps upper = upper_steps(rows, runs, level_per_row, monitor);
  std::vector<std::size_t> places{rows.size()};
  for (const Steps* const steps : {&estimate, &lower, &upper}) {
    for (const auto& step : *steps) places.push_back(step.first);
  }
  std::sort(places.begin(), places.end());
  places.erase(std::unique(places.begin(), places.end()), places.end());
  std::vector<Piece> pieces;
  for (std::size_t i = 0; i + 1 < places.size(); ++i) {
    const Run run{places[i], places[i + 1]};
    pieces.push_back({rows.value(run.first), rows.value(run.second - 1),
                      length(run), rows.events(run.first, run.second),
                      value_at(estimate, run.first), value_at(lower, run.first),
                      value_at(upper, run.first)});
  }
  return pieces;
}

}  // namespace vouch
