#ifndef VOUCH_CORE_SCORES_CENSORING_H
#define VOUCH_CORE_SCORES_CENSORING_H

#include <cstddef>
#include <vector>

#include "core/base/view.h"
#include "core/tally/units.h"

// Inverse-probability weights, from each cell's Kaplan-Meier curve of
// censoring. At a tie, the rows whose outcome is known leave first.

namespace vouch {

struct FollowUp {
  // All the rows, from 1, by their time.
  View<int> by_time;
  View<int> cell;
  View<double> time;
  // 0 for a row that was censored before the horizon.
  View<int> known;
  // Empty for 1 throughout.
  View<double> mass;
  // Neighbouring times that differ by no more than this are tied.
  double tie;
};

// The rows that have a cell, in places by their cell and then their time. Rows
// lie far apart in that order, so what a pass branches on is kept by place.
class FollowedRows : public FollowUp {
 public:
  // Throws unless the columns, and another of `values` rows, fit together.
  FollowedRows(const FollowUp& rows, std::size_t values);

  std::size_t places() const { return order_.size(); }
  // The row, from 0, at a place.
  std::size_t at(std::size_t place) const { return order_[place]; }
  double mass_of(std::size_t row) const { return mass.empty() ? 1 : mass[row]; }
  bool is_known(std::size_t place) const {
    return (marks_[place] & kKnown) != 0;
  }
  bool starts_cell(std::size_t place) const {
    return (marks_[place] & kStarts) != 0;
  }
  // Has it the cell and the time of the place before?
  bool is_tied(std::size_t place) const { return (marks_[place] & kTied) != 0; }

 private:
  static constexpr unsigned kKnown = 1;
  static constexpr unsigned kTied = 2;
  static constexpr unsigned kStarts = 4;

  std::vector<unsigned> order_;
  std::vector<unsigned char> marks_;
};

// One over the chance of being followed until just before a row's time, if its
// outcome is known. A censored row's is 0, and one in no cell is left as it is.
void censoring_weights(const FollowedRows& rows, Span<double> weights);

// Adds to each row's weighted value its influence on the cell's sum through the
// curve of censoring. The sum stays, and the values' variance becomes the
// estimate's own (Blanche, Dartigues and Jacqmin-Gadda, 2013).
void allow_for_censoring(const FollowedRows& rows, Span<double> values);

// What each region's rows come to.
struct CensoredRegions {
  // Is the last row of one of its curves censored, so that nobody stands for
  // it?
  std::vector<bool> is_void;
  std::vector<double> heaviest;
  // The rows that count, and the sum of the numerators of those that are known.
  std::vector<double> rows;
  std::vector<double> total;
};

// Which regions are void, given the rows' weights.
std::vector<bool> void_regions(const FollowedRows& rows, View<double> weights,
                               View<int> region, std::size_t regions);

// Writes each row's part in its region's ratio, into zeros. Unless it is
// `weighed`, the denominator is known for every row. The `values` give no
// weight.
CensoredRegions censored_ratio(const FollowedRows& rows, View<int> region,
                               std::size_t regions, const RowValues& values,
                               bool weighed, Span<double> num,
                               Span<double> den);

}  // namespace vouch

#endif
