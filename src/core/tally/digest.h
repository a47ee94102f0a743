#ifndef VOUCH_CORE_TALLY_DIGEST_H
#define VOUCH_CORE_TALLY_DIGEST_H

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/view.h"

namespace vouch {

// One of `doubles` and `integers` is empty. With `keys`, the integers are
// codes, and each stands for its key.
struct DigestColumn {
  View<double> doubles;
  View<int> integers;
  View<double> keys;
};

// Hashes of 52 bits, so that doubles hold them. They notice a slip, and are no
// defence against forgery.
struct Digest {
  // The same for any order of the rows.
  double content;
  double order;
  // The least few hashes of rows, and how many rows have each.
  std::vector<double> sketch;
  std::vector<double> sketch_rows;
  // How many rows have each of the hashes that were sought.
  std::vector<double> found;
};

// Its `content` alone, which is quicker.
double content_of(const std::vector<DigestColumn>& columns, std::size_t rows,
                  int threads);

// A hash of each row.
std::vector<std::uint64_t> hash_rows(const std::vector<DigestColumn>& columns,
                                     std::size_t rows);

// `sought` is sorted.
Digest digest_rows(const std::vector<DigestColumn>& columns, std::size_t rows,
                   View<double> sought);

}  // namespace vouch

#endif
