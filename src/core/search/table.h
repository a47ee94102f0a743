#ifndef VOUCH_CORE_SEARCH_TABLE_H
#define VOUCH_CORE_SEARCH_TABLE_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/view.h"
#include "core/search/rule.h"

namespace vouch {

struct Tally {
  double rows = 0;
  double errors = 0;
  // The errors that the model's own confidence leads one to expect.
  double expected = 0;

  Tally& operator+=(const Tally& other) {
    rows += other.rows;
    errors += other.errors;
    expected += other.expected;
    return *this;
  }
};

struct Option {
  Condition condition;
  Tally tally;
};

struct Feature {
  // Each row's bin: below `size`, or kMissingBin. Categories too rare to name
  // are in bin `size`, which no condition includes.
  View<std::uint8_t> bin;
  unsigned size;
  bool ordered;
};

// The rows that the search may look at.
class Table {
 public:
  using Rows = std::vector<unsigned>;

  // Each row is `wrong` by a share from 0 to 1. An empty `weight` is 1 for
  // each.
  Table(std::vector<Feature> features, View<double> wrong,
        View<double> expected, View<double> weight);

  std::size_t features() const { return features_.size(); }
  // The rows of a rule that are in none of its holes.
  Rows rows_in(const Rule& rule, const std::vector<Rule>& holes = {}) const;
  Tally tally(const Rows& rows) const;

  // The conditions on a feature that are worth trying on these rows: each
  // threshold, or each number of the best or of the worst categories.
  std::vector<Option> options(const Rows& rows, std::size_t feature) const;

  // Its lowest and its highest values that hold this share of the rows, and
  // each single bin that does, or that may in the population.
  std::vector<Option> slices(const Rows& rows, std::size_t feature,
                             double share) const;

  // The conditions that hold only where this one fails.
  std::vector<Condition> opposites(const Condition& condition) const;

  // The log of the number of rules like this that the search chose among.
  double freedom(const Rule& rule) const;

 private:
  // Floats, so that more of the table stays in the cache.
  struct Row {
    float weight;
    float errors;
    float expected;
  };

  std::array<Tally, kBins> histogram(const Rows& rows,
                                     std::size_t feature) const;
  bool meets(const Rule& rule, unsigned row) const;

  std::vector<Feature> features_;
  std::vector<Row> rows_;
  std::vector<bool> has_missing_;
};

}  // namespace vouch

#endif
