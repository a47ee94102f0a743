#ifndef VOUCH_CORE_TALLY_DIGEST_H
#define VOUCH_CORE_TALLY_DIGEST_H

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/view.h"
#include "core/tally/dictionary.h"

namespace vouch {

// Just one of `doubles`, `integers` and `strings` has the values. With `keys`,
// the integers are codes, and each stands for its key. A string is known by its
// address, whose code is in the `dictionary`.
struct DigestColumn {
  View<double> doubles;
  View<int> integers;
  View<double> keys;
  View<const void*> strings;
  const Dictionary* dictionary = nullptr;

  std::size_t size() const {
    return doubles.size() + integers.size() + strings.size();
  }
};

constexpr std::size_t kBlock = 1024;

// Four rows are worked on at a time, in registers: a load waits on every store
// before it. Past the last row, that row is read again.
struct Four {
  std::array<std::size_t, 4> rows;
  std::array<std::uint64_t, 4> hashes{};

  Four(std::size_t row, std::size_t last)
      : rows{row, std::min(row + 1, last), std::min(row + 2, last),
             std::min(row + 3, last)} {}

  template <typename Key>
  void fold(const Key& key_of) {
    const auto step = [](std::uint64_t hash, std::uint64_t key) {
      return (hash ^ key ^ (key >> 32U)) * 0x9E3779B97F4A7C15ULL + 1;
    };
    hashes = {
        step(hashes[0], key_of(rows[0])), step(hashes[1], key_of(rows[1])),
        step(hashes[2], key_of(rows[2])), step(hashes[3], key_of(rows[3]))};
  }
};

void check_lengths(const std::vector<DigestColumn>& columns, std::size_t rows);

// Adds the hashes of at most a block of rows to `content`. Returns false, with
// nothing added, if one of their strings is not in its dictionary.
bool add_content(const std::vector<DigestColumn>& columns, std::size_t start,
                 std::size_t size, std::uint64_t& content);

// The top 52 bits of a hash.
double shorten(std::uint64_t hash);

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

// A hash of each row.
std::vector<std::uint64_t> hash_rows(const std::vector<DigestColumn>& columns,
                                     std::size_t rows);

// `sought` is sorted.
Digest digest_rows(const std::vector<DigestColumn>& columns, std::size_t rows,
                   View<double> sought);

}  // namespace vouch

#endif
