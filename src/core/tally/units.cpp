#include "core/tally/units.h"

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "core/base/hash.h"

namespace vouch {

namespace {

struct Sums {
  double rows = 0;
  double num = 0;
  double den = 0;
};

// Remembers where it last put each of a few thousand values.
class Merger {
 public:
  explicit Merger(UnitTally& tally) : tally_(tally) {}

  void add(int cell, double num, double den, double count) {
    std::size_t& at = places_[mix(bits_of(num) + mix(bits_of(den))) % kPlaces];
    if (at < tally_.cell.size() && tally_.cell[at] == cell &&
        tally_.num[at] == num && tally_.den[at] == den) {
      tally_.count[at] += count;
      return;
    }
    at = tally_.cell.size();
    tally_.cell.push_back(cell);
    tally_.num.push_back(num);
    tally_.den.push_back(den);
    tally_.count.push_back(count);
  }

 private:
  static constexpr std::size_t kPlaces = 4096;
  UnitTally& tally_;
  std::vector<std::size_t> places_ = std::vector<std::size_t>(kPlaces);
};

void add_rows(View<unsigned> rows, int cell, const RowValues& values,
              UnitTally& tally, Merger& merger) {
  for (const unsigned row : rows) {
    const double count = values.count[row] * values.among[row];
    if (count == 0) continue;
    const double weight = values.weight[row];
    const double num = values.num[row];
    tally.rows[cell - 1] += count;
    tally.total[cell - 1] += count * num;
    merger.add(cell, weight * num, weight * values.den[row], count);
  }
}

// A cluster's sums for the first cell that it meets lie at its own code. Most
// clusters meet no other, so their rows need no sorting.
class ClusterSums {
 public:
  explicit ClusterSums(std::size_t size) : cell_(size), sums_(size) {}

  // False, with nothing added, if the cluster is held for another cell.
  bool add(std::size_t cluster, int cell, const RowValues& values, unsigned row,
           double count) {
    if (cell_[cluster] != cell && cell_[cluster] != 0) return false;
    cell_[cluster] = cell;
    const double weight = count * values.weight[row];
    sums_[cluster].rows += count;
    sums_[cluster].num += weight * values.num[row];
    sums_[cluster].den += weight * values.den[row];
    return true;
  }

  void move(std::size_t cluster, double cap, Merger& merger) {
    if (cell_[cluster] == 0) return;
    const Sums& sums = sums_[cluster];
    const double shrink = std::max(1.0, sums.rows / cap);
    merger.add(cell_[cluster], sums.num / shrink, sums.den / shrink, 1);
    cell_[cluster] = 0;
    sums_[cluster] = {};
  }

  View<int> cells() const { return cell_; }

 private:
  std::vector<int> cell_;
  std::vector<Sums> sums_;
};

// Returns false as soon as a cluster is found in two cells.
bool add_nested(View<int> cell, std::size_t cells, const RowValues& values,
                const Clusters& clusters, UnitTally& tally) {
  ClusterSums sums(clusters.size);
  for (unsigned row = 0; row < cell.size(); ++row) {
    const double count = values.count[row] * values.among[row];
    if (count == 0 || !is_code(cell[row], cells)) continue;
    if (!sums.add(clusters.code[row] - 1, cell[row], values, row, count)) {
      return false;
    }
    tally.rows[cell[row] - 1] += count;
    tally.total[cell[row] - 1] += count * values.num[row];
  }
  Merger merger(tally);
  const CellRows members(sums.cells(), cells);
  for (std::size_t j = 0; j < cells; ++j) {
    for (const unsigned cluster : members[j])
      sums.move(cluster, clusters.cap, merger);
  }
  return true;
}

void add_crossed(const CellRows& members, const RowValues& values,
                 const Clusters& clusters, UnitTally& tally) {
  ClusterSums sums(clusters.size);
  Merger merger(tally);
  for (std::size_t j = 0; j < tally.rows.size(); ++j) {
    for (const unsigned row : members[j]) {
      const double count = values.count[row] * values.among[row];
      if (count == 0) continue;
      sums.add(clusters.code[row] - 1, static_cast<int>(j + 1), values, row,
               count);
      tally.rows[j] += count;
      tally.total[j] += count * values.num[row];
    }
    for (const unsigned row : members[j]) {
      sums.move(clusters.code[row] - 1, clusters.cap, merger);
    }
  }
}

UnitTally empty_tally(std::size_t cells) {
  return {
      {}, {}, {}, {}, std::vector<double>(cells), std::vector<double>(cells)};
}

}  // namespace

CellRows::CellRows(View<int> cell, std::size_t cells) : starts_(cells + 2) {
  for (const int code : cell) {
    if (is_code(code, cells)) ++starts_[code + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  rows_.resize(starts_.back());
  for (unsigned row = 0; row < cell.size(); ++row) {
    if (is_code(cell[row], cells)) rows_[starts_[cell[row]]++] = row;
  }
}

UnitTally tally_units(View<int> cell, std::size_t cells,
                      const RowValues& values, const Clusters& clusters) {
  const std::size_t n = cell.size();
  require(values.num.covers(n) && values.den.covers(n) &&
              values.among.covers(n) && values.weight.covers(n) &&
              values.count.covers(n) &&
              (clusters.code.empty() || clusters.code.size() == n),
          "columns differ in length");
  for (const int code : clusters.code) {
    require(is_code(code, clusters.size), "a row has no cluster");
  }
  UnitTally tally = empty_tally(cells);
  if (clusters.code.empty()) {
    const CellRows members(cell, cells);
    Merger merger(tally);
    for (std::size_t j = 0; j < cells; ++j) {
      add_rows(members[j], static_cast<int>(j + 1), values, tally, merger);
    }
  } else if (!add_nested(cell, cells, values, clusters, tally)) {
    tally = empty_tally(cells);
    add_crossed(CellRows(cell, cells), values, clusters, tally);
  }
  return tally;
}

}  // namespace vouch
