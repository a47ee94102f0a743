#ifndef VOUCH_CORE_SCORES_SWEEP_H
#define VOUCH_CORE_SCORES_SWEEP_H

#include <cstddef>
#include <vector>

#include "core/base/monitor.h"
#include "core/base/view.h"

// How many rows of each kind lie on each side of any threshold. A group is the
// rows of one cell that have one pattern of some flags.
namespace vouch {

struct SweptRows {
  View<int> cell;
  std::size_t cells;
  // The first is the lowest bit of a pattern.
  std::vector<View<int>> flags;
  View<double> score;
  // Empty for 1 throughout.
  View<double> mass;

  std::size_t groups() const { return cells << flags.size(); }
  // The group of a row, from 0; one with no cell gets `groups()`.
  std::size_t group(std::size_t row) const;
};

// Each group's scores in turn, rising, with the group's mass up to each.
template <typename Value>
struct SweepOf {
  Span<Value> score;
  // Empty where each score is one row's.
  Span<Value> mass;
  // How many scores each group has.
  View<int> size;
};

using Sweep = SweepOf<const double>;

std::vector<int> group_sizes(const SweptRows& rows);

// Fills a sweep whose sizes are those.
void sort_groups(const SweptRows& rows, const SweepOf<double>& sweep,
                 int threads, const Monitor& monitor);

// Fills a sweep, of zeros, whose groups each have the scores of a rising `grid`
// and infinity. A row's score is raised to the next of them.
void bin_groups(const SweptRows& rows, View<double> grid,
                const SweepOf<double>& sweep);

// The thresholds go through the cells in turn, as often as they last. Each gets
// the mass of each pattern up to it, and then of each above it.
void count_sides(const Sweep& sweep, std::size_t patterns,
                 View<double> threshold, Span<double> counts);

// Returns how many distinct scores each cell has, and writes them in turn
// unless `scores` is empty.
std::vector<int> distinct_scores(const Sweep& sweep, std::size_t patterns,
                                 Span<double> scores);

// Each row's cell, or kMissing if its score is above that cell's threshold.
void cells_up_to(View<int> cell, View<double> score, View<double> threshold,
                 Span<int> kept);

}  // namespace vouch

#endif
