#ifndef VOUCH_CORE_TALLY_ASIDE_H
#define VOUCH_CORE_TALLY_ASIDE_H

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/view.h"

namespace vouch {

// Draws about `wanted` units by a stream that the rows themselves seed, so that
// their order does not matter. `hashes` names each row's content. With `unit`,
// codes from 1 to `units`, whole clusters are drawn. An empty `counts` is 1 for
// each row. Returns how many of the rows that each stands for were drawn.
std::vector<double> set_aside(const std::vector<std::uint64_t>& hashes,
                              View<double> counts, View<int> unit,
                              std::size_t units, std::size_t wanted);

}  // namespace vouch

#endif
