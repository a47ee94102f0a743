#ifndef VOUCH_CORE_BASE_PREFETCH_H
#define VOUCH_CORE_BASE_PREFETCH_H

namespace vouch {

// How many turns early a loop asks for memory that lies far apart.
constexpr unsigned kAhead = 16;

inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

}  // namespace vouch

#endif
