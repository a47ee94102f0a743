#ifndef VOUCH_CORE_TALLY_UNITS_H
#define VOUCH_CORE_TALLY_UNITS_H

#include <cstddef>
#include <vector>

#include "core/base/view.h"

namespace vouch {

// A number for each row, held as doubles or integers, or one for all rows.
class Numbers {
 public:
  explicit Numbers(View<double> values)
      : doubles_(values), stride_(values.size() != 1) {}
  explicit Numbers(View<int> values)
      : integers_(values), stride_(values.size() != 1) {}

  double operator[](std::size_t row) const {
    return doubles_.empty() ? integers_[row * stride_]
                            : doubles_[row * stride_];
  }
  bool covers(std::size_t rows) const {
    return stride_ == 0 || doubles_.size() + integers_.size() == rows;
  }

 private:
  View<double> doubles_;
  View<int> integers_;
  std::size_t stride_;
};

struct RowValues {
  Numbers num;
  Numbers den;
  // 1 where the row counts toward the metric, else 0.
  Numbers among;
  Numbers weight;
  // The number of like rows that it stands for.
  Numbers count;

  bool covers(std::size_t rows) const {
    return num.covers(rows) && den.covers(rows) && among.covers(rows) &&
           weight.covers(rows) && count.covers(rows);
  }
};

// Codes from 1 to `size`. With none, each row is a unit.
struct Clusters {
  View<int> code;
  std::size_t size;
  double cap;
};

// Entries are in order of cell; equal ones are merged where that saves room.
// `den` and `count` are empty if they would be 1 throughout.
struct UnitTally {
  std::vector<int> cell;
  std::vector<double> num;
  std::vector<double> den;
  std::vector<double> count;
  // For each cell: its rows, and the plain sum of their numerators.
  std::vector<double> rows;
  std::vector<double> total;
};

// A cluster of n rows counts for min(n, cap) of them.
UnitTally tally_units(View<int> cell, std::size_t cells,
                      const RowValues& values, const Clusters& clusters);

// Rows as units, where those whose values are within one `step` are pooled at
// their mean. That keeps each sum, and all but step^2 / 12 of a unit's
// variance.
UnitTally pool_units(View<int> cell, std::size_t cells, const RowValues& values,
                     double step);

// Where rows are units and hardly any are alike, each is an entry of its own.
struct Listing {
  // Where each cell's entries start, and then where the last end.
  std::vector<std::size_t> starts;
  // Is some entry's denominator, or its count, other than 1?
  bool has_den;
  bool has_count;
  // As in UnitTally.
  std::vector<double> rows;
  std::vector<double> total;
};

// Judged from evenly spaced rows: would merging leave most of the entries?
bool are_mostly_distinct(const RowValues& values, std::size_t rows);

Listing plan_listing(View<int> cell, std::size_t cells,
                     const RowValues& values);

// `den` and `count` are written unless they are empty.
void list_units(View<int> cell, const RowValues& values, const Listing& listing,
                Span<double> num, Span<double> den, Span<double> count);

// The rows of each cell, in their order; a row with no cell is left out.
class CellRows {
 public:
  CellRows(View<int> cell, std::size_t cells);
  View<unsigned> operator[](std::size_t cell) const {
    return {rows_.data() + starts_[cell], starts_[cell + 1] - starts_[cell]};
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<unsigned> rows_;
};

}  // namespace vouch

#endif
