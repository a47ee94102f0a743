#ifndef VOUCH_CORE_TALLY_CENSUS_H
#define VOUCH_CORE_TALLY_CENSUS_H

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/tally/digest.h"

// One pass over a table, which hashes its rows and counts those that are alike.
namespace vouch {

// Rows are alike if they have the same bits in each of some columns, and if a
// probability is 0 in both, 1 in both, or between and on one side of a
// threshold.
struct Likeness {
  std::vector<DigestColumn> columns;
  // It may be empty.
  View<double> probability;
  double threshold;
};

struct Census {
  // The sum of the rows' hashes, but for the blocks that start at `unread`, in
  // which some string had no key.
  std::uint64_t content = 0;
  std::vector<std::size_t> unread;
  // The first row of each kind, from 1 and rising, and how many are like it.
  // Both are empty if the kinds are too many, or a probability is none.
  std::vector<int> first;
  std::vector<double> count;
};

Census take_census(const std::vector<DigestColumn>& hashed,
                   const Likeness& likeness, std::size_t rows, int threads);

}  // namespace vouch

#endif
