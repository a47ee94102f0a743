#ifndef VOUCH_CORE_BASE_HASH_H
#define VOUCH_CORE_BASE_HASH_H

#include <cstdint>
#include <cstring>

namespace vouch {

inline std::uint64_t bits_of(double x) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &x, sizeof x);
  return bits;
}

inline std::uint64_t address_of(const void* x) {
  return reinterpret_cast<std::uintptr_t>(x);
}

// Spreads each bit over the word. The constants are those of SplitMix64.
inline std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9ULL;
  x = (x ^ (x >> 27U)) * 0x94D049BB133111EBULL;
  return x ^ (x >> 31U);
}

}  // namespace vouch

#endif
