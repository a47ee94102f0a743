#ifndef VOUCH_CORE_TALLY_DICTIONARY_H
#define VOUCH_CORE_TALLY_DICTIONARY_H

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

#include "core/base/view.h"

namespace vouch {

// Numbers distinct keys in order of appearance. It compares bits and nothing
// else: R merges equal values afterwards, on the few that are distinct.
class Dictionary {
 public:
  int code(std::uint64_t key) {
    Slot& slot = find(key);
    if (slot.code != 0) return slot.code;
    slot = {key, ++size_};
    // A sparse table is quickest only while it fits in the cache.
    const std::size_t room = slots_.size() < 65536 ? 8 : 2;
    if (static_cast<std::size_t>(size_) * room > slots_.size()) grow();
    return size_;
  }

  // The code of a key that it has, and else 0.
  int known(std::uint64_t key) const { return slots_[place(key)].code; }

 private:
  struct Slot {
    std::uint64_t key = 0;
    int code = 0;
  };

  Slot& find(std::uint64_t key) { return slots_[place(key)]; }

  std::size_t place(std::uint64_t key) const {
    std::size_t at = ((key ^ (key >> 32U)) * 0x9E3779B97F4A7C15ULL) >> shift_;
    while (slots_[at].code != 0 && slots_[at].key != key) {
      at = (at + 1) & (slots_.size() - 1);
    }
    return at;
  }

  void grow() {
    std::vector<Slot> old(slots_.size() * 2);
    old.swap(slots_);
    --shift_;
    for (const Slot& slot : old) {
      if (slot.code != 0) find(slot.key) = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(2048);
  unsigned shift_ = 64 - 11;
  int size_ = 0;
};

// Returns the first row of each code, from 1, and writes each value's code
// unless `codes` is empty.
template <typename T>
std::vector<int> encode(View<T> values, Span<int> codes) {
  Dictionary dictionary;
  std::vector<int> first;
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::uint64_t key = 0;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a pointer is itself the key.
    std::memcpy(&key, &values[i], sizeof(T));
    const int code = dictionary.code(key);
    if (!codes.empty()) codes[i] = code;
    if (!is_code(code, first.size())) {
      first.push_back(static_cast<int>(i + 1));
    }
  }
  return first;
}

// The same for integers, which index a table directly if their range is short.
inline std::vector<int> encode_integers(View<int> values, Span<int> codes) {
  int least = std::numeric_limits<int>::max();
  int most = std::numeric_limits<int>::min();
  // In pairs, which halves the wait on the running ends.
  for (std::size_t i = 0; i < values.size(); i += 2) {
    const int other = values[std::min(i + 1, values.size() - 1)];
    least = std::min(least, std::min(values[i], other));
    most = std::max(most, std::max(values[i], other));
  }
  const std::int64_t range = std::int64_t{most} - least + 1;
  if (range < 1 || static_cast<std::size_t>(range) > values.size()) {
    return encode(values, codes);
  }
  std::vector<int> table(range);
  std::vector<int> first;
  // Labels are soon all seen, and then only their codes remain to be written.
  std::size_t i = 0;
  for (; i < values.size() && first.size() < table.size(); ++i) {
    int& code = table[values[i] - least];
    if (code == 0) {
      first.push_back(static_cast<int>(i + 1));
      code = static_cast<int>(first.size());
    }
    if (!codes.empty()) codes[i] = code;
  }
  for (; i < codes.size(); ++i) codes[i] = table[values[i] - least];
  return first;
}

inline void recode(Span<int> codes, View<int> map) {
  for (int& code : codes) {
    require(is_code(code, map.size()), "a code has no entry");
    code = map[code - 1];
  }
}

}  // namespace vouch

#endif
