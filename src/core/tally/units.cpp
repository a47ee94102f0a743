#include "core/tally/units.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <utility>

#include "core/base/hash.h"
#include "core/base/prefetch.h"
#include "core/tally/dictionary.h"

namespace vouch {

namespace {

struct Sums {
  int cell = 0;
  double rows = 0;
  double total = 0;
  double num = 0;
  double den = 0;
};

// A column stays empty for as long as all its values are 1.
void set_value(std::vector<double>& column, std::size_t at, double value,
               const std::vector<double>& like) {
  if (column.empty() && value == 1) return;
  column.reserve(like.capacity());
  column.resize(like.size(), 1);
  column[at] = value;
}

double value_at(const std::vector<double>& column, std::size_t at) {
  return column.empty() ? 1 : column[at];
}

// Remembers where it last put each of a few thousand values.
class Merger {
 public:
  explicit Merger(UnitTally& tally) : tally_(tally) {}

  void add(int cell, double num, double den, double count) {
    std::size_t& at = places_[mix(bits_of(num) + mix(bits_of(den))) % kPlaces];
    if (at < tally_.cell.size() && tally_.cell[at] == cell &&
        tally_.num[at] == num && value_at(tally_.den, at) == den) {
      set_value(tally_.count, at, value_at(tally_.count, at) + count,
                tally_.num);
      return;
    }
    at = tally_.cell.size();
    tally_.cell.push_back(cell);
    tally_.num.push_back(num);
    set_value(tally_.den, at, den, tally_.num);
    set_value(tally_.count, at, count, tally_.num);
  }

 private:
  static constexpr std::size_t kPlaces = 4096;
  UnitTally& tally_;

  std::vector<std::size_t> places_ = std::vector<std::size_t>(kPlaces);
};

void add_rows(View<unsigned> rows, int cell, const RowValues& values,
              UnitTally& tally, Merger& merger) {
  // A cell's rows lie far apart, so a block of them is read before any is
  // written.
  constexpr std::size_t kBlock = 256;
  std::array<std::array<double, 4>, kBlock> block{};
  for (std::size_t start = 0; start < rows.size(); start += kBlock) {
    const std::size_t size = std::min(kBlock, rows.size() - start);
    for (std::size_t i = 0; i < size; ++i) {
      const unsigned row = rows[start + i];
      block[i] = {values.count[row] * values.among[row], values.weight[row],
                  values.num[row], values.den[row]};
    }
    for (std::size_t i = 0; i < size; ++i) {
      const auto& [count, weight, num, den] = block[i];
      if (count == 0) continue;
      tally.rows[cell - 1] += count;
      tally.total[cell - 1] += count * num;
      merger.add(cell, weight * num, weight * den, count);
    }
  }
}

// The sums of each cluster, for one cell at a time.
class ClusterSums {
 public:
  ClusterSums(const RowValues& values, const Clusters& clusters)
      : values_(values), clusters_(clusters), sums_(clusters.size) {}

  // False, with nothing added, if the row's cluster is held for another cell.
  bool add(unsigned row, int cell) {
    const double count = values_.count[row] * values_.among[row];
    if (count == 0) return true;
    Sums& sums = sums_[clusters_.code[row] - 1];
    if (sums.cell != cell && sums.cell != 0) return false;
    const double num = count * values_.num[row];
    const double weight = values_.weight[row];
    sums = {cell, sums.rows + count, sums.total + num, sums.num + weight * num,
            sums.den + weight * count * values_.den[row]};
    return true;
  }

  void move(std::size_t cluster, UnitTally& tally, Merger& merger) {
    const Sums sums = std::exchange(sums_[cluster], {});
    if (sums.cell == 0) return;
    const double shrink = std::max(1.0, sums.rows / clusters_.cap);
    merger.add(sums.cell, sums.num / shrink, sums.den / shrink, 1);
    tally.rows[sums.cell - 1] += sums.rows;
    tally.total[sums.cell - 1] += sums.total;
  }

  // Clusters lie far apart in memory, so each is asked for early.
  void expect(unsigned row) const { prefetch(&sums_[clusters_.code[row] - 1]); }

  std::vector<int> cells() const {
    std::vector<int> found;
    found.reserve(sums_.size());
    for (const Sums& sums : sums_) found.push_back(sums.cell);
    return found;
  }

 private:
  const RowValues& values_;
  const Clusters& clusters_;
  std::vector<Sums> sums_;
};

// Most clusters lie in one cell, and then their rows need no sorting. Returns
// false, with nothing added, as soon as one is found in two.
bool add_nested(View<int> cell, const RowValues& values,
                const Clusters& clusters, UnitTally& tally) {
  const std::size_t cells = tally.rows.size();
  ClusterSums sums(values, clusters);
  for (unsigned row = 0; row < cell.size(); ++row) {
    if (row + kAhead < cell.size()) sums.expect(row + kAhead);
    if (is_code(cell[row], cells) && !sums.add(row, cell[row])) return false;
  }
  Merger merger(tally);
  const CellRows members(sums.cells(), cells);
  for (std::size_t j = 0; j < cells; ++j) {
    for (const unsigned cluster : members[j]) sums.move(cluster, tally, merger);
  }
  return true;
}

void add_crossed(const CellRows& members, const RowValues& values,
                 const Clusters& clusters, UnitTally& tally) {
  ClusterSums sums(values, clusters);
  Merger merger(tally);
  for (std::size_t j = 0; j < tally.rows.size(); ++j) {
    for (const unsigned row : members[j])
      sums.add(row, static_cast<int>(j + 1));
    for (const unsigned row : members[j])
      sums.move(clusters.code[row] - 1, tally, merger);
  }
}

}  // namespace

bool are_mostly_distinct(const RowValues& values, std::size_t rows) {
  constexpr std::size_t kProbes = 2048;
  if (rows < 16 * kProbes) return false;
  UnitTally probe;
  Merger merger(probe);
  for (std::size_t i = 0; i < kProbes; ++i) {
    const std::size_t row = i * (rows / kProbes);
    merger.add(1, values.weight[row] * values.num[row],
               values.weight[row] * values.den[row], 1);
  }
  return static_cast<double>(probe.num.size()) > 0.9 * kProbes;
}

Listing plan_listing(View<int> cell, std::size_t cells,
                     const RowValues& values) {
  require(values.covers(cell.size()), "columns differ in length");
  Listing listing{std::vector<std::size_t>(cells + 1), false, false,
                  std::vector<double>(cells), std::vector<double>(cells)};
  const RowValues row = values;
  bool has_den = false;
  bool has_count = false;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    const double count = row.count[i] * row.among[i];
    if (count == 0 || !is_code(cell[i], cells)) continue;
    const auto at = static_cast<std::size_t>(cell[i] - 1);
    const double total = count * row.num[i];
    has_den = has_den || row.weight[i] * row.den[i] != 1;
    has_count = has_count || count != 1;
    ++listing.starts[at + 1];
    listing.rows[at] += count;
    listing.total[at] += total;
  }
  std::partial_sum(listing.starts.begin(), listing.starts.end(),
                   listing.starts.begin());
  listing.has_den = has_den;
  listing.has_count = has_count;
  return listing;
}

void list_units(View<int> cell, const RowValues& values, const Listing& listing,
                Span<double> num, Span<double> den, Span<double> count) {
  std::vector<std::size_t> next = listing.starts;
  const std::size_t cells = listing.rows.size();
  const RowValues row = values;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    const double times = row.count[i] * row.among[i];
    if (times == 0 || !is_code(cell[i], cells)) continue;
    const std::size_t at = next[cell[i] - 1]++;
    num[at] = row.weight[i] * row.num[i];
    if (!den.empty()) den[at] = row.weight[i] * row.den[i];
    if (!count.empty()) count[at] = times;
  }
}

UnitTally pool_units(View<int> cell, std::size_t cells, const RowValues& values,
                     double step) {
  require(values.covers(cell.size()), "columns differ in length");
  const RowValues row = values;
  const auto place = [scale = 1 / step](double x) {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(x * scale));
  };
  Dictionary dictionary;
  std::vector<Sums> pools;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    const double count = row.count[i] * row.among[i];
    if (count == 0 || !is_code(cell[i], cells)) continue;
    const double num = row.num[i];
    const double den = row.den[i];
    const int code =
        dictionary.code(mix(mix(mix(cell[i]) + place(num)) + place(den)));
    if (!is_code(code, pools.size())) pools.push_back({cell[i]});
    Sums& pool = pools[code - 1];
    pool = {pool.cell, pool.rows + count, 0, pool.num + count * num,
            pool.den + count * den};
  }
  std::stable_sort(
      pools.begin(), pools.end(),
      [](const Sums& a, const Sums& b) { return a.cell < b.cell; });
  UnitTally tally{
      {}, {}, {}, {}, std::vector<double>(cells), std::vector<double>(cells)};
  for (const Sums& pool : pools) {
    tally.cell.push_back(pool.cell);
    tally.num.push_back(pool.num / pool.rows);
    tally.den.push_back(pool.den / pool.rows);
    tally.count.push_back(pool.rows);
    tally.rows[pool.cell - 1] += pool.rows;
    tally.total[pool.cell - 1] += pool.num;
  }
  return tally;
}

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
  require(
      values.covers(n) && (clusters.code.empty() || clusters.code.size() == n),
      "columns differ in length");
  for (const int code : clusters.code) {
    require(is_code(code, clusters.size), "a row has no cluster");
  }
  UnitTally tally;
  tally.rows.resize(cells);
  tally.total.resize(cells);
  if (clusters.code.empty()) {
    const CellRows members(cell, cells);
    Merger merger(tally);
    for (std::size_t j = 0; j < cells; ++j) {
      add_rows(members[j], static_cast<int>(j + 1), values, tally, merger);
    }
  } else if (!add_nested(cell, values, clusters, tally)) {
    add_crossed(CellRows(cell, cells), values, clusters, tally);
  }
  return tally;
}

}  // namespace vouch
