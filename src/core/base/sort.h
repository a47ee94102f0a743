#ifndef VOUCH_CORE_BASE_SORT_H
#define VOUCH_CORE_BASE_SORT_H

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/hash.h"

namespace vouch {

// A word that is ordered as the number is. NaN has no place.
inline std::uint64_t ordered_bits(double x) {
  const std::uint64_t bits = bits_of(x + 0.0);
  return bits ^ ((0 - (bits >> 63U)) | (std::uint64_t{1} << 63U));
}

// Sorts items by a number. They are dealt into buckets by the leading bits in
// which they differ, and each bucket is then sorted in the same way.
template <typename Item, typename Key>
class BucketSort {
 public:
  BucketSort(std::size_t size, const Key& key) : spare_(size), key_(key) {}

  // NOLINTNEXTLINE(misc-no-recursion): each level uses up some of the 64 bits.
  void sort(Item* items, std::size_t size) {
    if (size <= kFew) return insert(items, size);
    std::uint64_t least = ~std::uint64_t{0};
    std::uint64_t most = 0;
    for (std::size_t i = 0; i < size; ++i) {
      least = std::min(least, word(items[i]));
      most = std::max(most, word(items[i]));
    }
    if (least == most) return;
    unsigned shift = 0;
    while ((most - least) >> shift >= std::min(size, kBuckets)) ++shift;
    const auto bucket = [&](const Item& item) {
      return static_cast<std::size_t>((word(item) - least) >> shift);
    };
    std::vector<unsigned> ends(((most - least) >> shift) + 2);
    for (std::size_t i = 0; i < size; ++i) ++ends[bucket(items[i]) + 1];
    for (std::size_t b = 1; b < ends.size(); ++b) ends[b] += ends[b - 1];
    for (std::size_t i = 0; i < size; ++i)
      spare_[ends[bucket(items[i])]++] = items[i];
    std::copy_n(spare_.begin(), size, items);
    // Small buckets are left to one pass of insertion over them all.
    std::size_t begin = 0;
    std::size_t done = 0;
    for (const std::size_t end : ends) {
      if (end - begin > kFew) {
        insert(items + done, begin - done);
        sort(items + begin, end - begin);
        done = end;
      }
      begin = end;
    }
    insert(items + done, size - done);
  }

 private:
  static constexpr std::size_t kFew = 24;
  static constexpr std::size_t kBuckets = 4096;

  std::uint64_t word(const Item& item) const {
    return ordered_bits(key_(item));
  }

  void insert(Item* items, std::size_t size) const {
    for (std::size_t i = 1; i < size; ++i) {
      const Item item = items[i];
      std::size_t at = i;
      for (; at > 0 && key_(item) < key_(items[at - 1]); --at)
        items[at] = items[at - 1];
      items[at] = item;
    }
  }

  std::vector<Item> spare_;
  const Key& key_;
};

// Items with equal keys keep their order.
template <typename Item, typename Key>
void sort_by(Item* items, std::size_t size, const Key& key) {
  BucketSort<Item, Key>(size, key).sort(items, size);
}

}  // namespace vouch

#endif
