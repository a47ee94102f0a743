#include "core/scores/sweep.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "core/base/bisect.h"
#include "core/base/parallel.h"
#include "core/base/slots.h"
#include "core/base/sort.h"
#include "core/tally/answers.h"

namespace vouch {
namespace {

template <typename Value>
std::vector<std::size_t> starts_of(const SweepOf<Value>& sweep) {
  std::vector<std::size_t> start = {0};
  for (const int size : sweep.size) {
    require(size >= 0, "a size is negative or missing");
    start.push_back(start.back() + static_cast<std::size_t>(size));
  }
  require(start.back() == sweep.score.size() &&
              (sweep.mass.empty() || start.back() == sweep.mass.size()),
          "a sweep's columns differ in length");
  return start;
}

void sort_with_masses(Span<double> score, double* mass) {
  std::vector<std::pair<double, double>> rows(score.size());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = {score[i], mass[i]};
  sort_by(rows.data(), rows.size(), [](const auto& row) { return row.first; });
  double sum = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    score[i] = rows[i].first;
    mass[i] = sum += rows[i].second;
  }
}

}  // namespace

std::size_t SweptRows::group(std::size_t row) const {
  std::size_t at = static_cast<unsigned>(cell[row]) - 1U;
  for (std::size_t j = flags.size(); j > 0; --j)
    at = 2 * at + static_cast<std::size_t>(flags[j - 1][row] == 1);
  return std::min(at, groups());
}

std::vector<int> group_sizes(const SweptRows& rows) {
  std::vector<int> size(rows.groups() + 1);
  for (std::size_t i = 0; i < rows.cell.size(); ++i) ++size[rows.group(i)];
  size.pop_back();
  return size;
}

void sort_groups(const SweptRows& rows, const SweepOf<double>& sweep,
                 int threads, const Monitor& monitor) {
  const std::vector<std::size_t> start = starts_of(sweep);
  std::vector<std::size_t> next = start;
  for (std::size_t i = 0; i < rows.cell.size(); ++i) {
    const std::size_t group = rows.group(i);
    if (group == rows.groups()) continue;
    if (!rows.mass.empty()) sweep.mass[next[group]] = rows.mass[i];
    sweep.score[next[group]++] = rows.score[i];
  }
  const auto sort = [&](std::size_t group) {
    const Span<double> own(sweep.score.begin() + start[group],
                           start[group + 1] - start[group]);
    if (rows.mass.empty()) {
      sort_by(own.begin(), own.size(), [](double x) { return x; });
    } else {
      sort_with_masses(own, sweep.mass.begin() + start[group]);
    }
  };
  parallel_for(rows.groups(), threads, sort, monitor);
}

void bin_groups(const SweptRows& rows, View<double> grid,
                const SweepOf<double>& sweep) {
  const std::size_t steps = grid.size() + 1;
  for (std::size_t i = 0; i < rows.cell.size(); ++i) {
    const std::size_t group = rows.group(i);
    if (group == rows.groups()) continue;
    sweep.mass[group * steps + slot_of(grid, rows.score[i]) / 2] +=
        rows.mass.empty() ? 1 : rows.mass[i];
  }
  for (std::size_t start = 0; start < sweep.mass.size(); start += steps) {
    double* mass = &sweep.mass[start];
    std::partial_sum(mass, mass + steps, mass);
    *std::copy(grid.begin(), grid.end(), &sweep.score[start]) = kInfinity;
  }
}

void count_sides(const Sweep& sweep, std::size_t patterns,
                 View<double> threshold, Span<double> counts) {
  const std::vector<std::size_t> start = starts_of(sweep);
  const std::size_t cells = sweep.size.size() / patterns;
  require(cells > 0, "a sweep has no cell");
  for (std::size_t i = 0; i < threshold.size(); ++i) {
    for (std::size_t pattern = 0; pattern < patterns; ++pattern) {
      const std::size_t group = i % cells * patterns + pattern;
      const double* first = sweep.score.begin() + start[group];
      const double* last = sweep.score.begin() + start[group + 1];
      const auto mass_before = [&](const double* end) {
        return sweep.mass.empty() || end == first
                   ? static_cast<double>(end - first)
                   : sweep.mass[end - sweep.score.begin() - 1];
      };
      const double below =
          mass_before(std::upper_bound(first, last, threshold[i]));
      counts[2 * i * patterns + pattern] = below;
      counts[(2 * i + 1) * patterns + pattern] = mass_before(last) - below;
    }
  }
}

std::vector<int> distinct_scores(const Sweep& sweep, std::size_t patterns,
                                 Span<double> scores) {
  const std::vector<std::size_t> start = starts_of(sweep);
  std::vector<std::size_t> next = start;
  std::vector<int> size(sweep.size.size() / patterns);
  std::size_t written = 0;
  for (std::size_t cell = 0; cell < size.size(); ++cell) {
    const std::size_t first = cell * patterns;
    double last = 0;
    for (std::size_t left = start[first + patterns] - start[first]; left > 0;
         --left) {
      std::size_t from = first;
      double least = kInfinity;
      for (std::size_t group = first; group < first + patterns; ++group) {
        if (next[group] == start[group + 1]) continue;
        from = sweep.score[next[group]] <= least ? group : from;
        least = std::min(least, sweep.score[next[group]]);
      }
      ++next[from];
      if (size[cell] > 0 && least == last) continue;
      last = least;
      ++size[cell];
      if (!scores.empty()) scores[written++] = least;
    }
  }
  return size;
}

void cells_up_to(View<int> cell, View<double> score, View<double> threshold,
                 Span<int> kept) {
  require(score.size() == cell.size(), "columns differ in length");
  for (std::size_t i = 0; i < cell.size(); ++i) {
    const int code = cell[i];
    const std::array<int, 2> choice = {kMissing, code};
    kept[i] = choice[is_code(code, threshold.size()) &&
                     score[i] <= threshold[code - 1]];
  }
}

}  // namespace vouch
