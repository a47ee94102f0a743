#ifndef VOUCH_CORE_SCORES_BANDS_H
#define VOUCH_CORE_SCORES_BANDS_H

#include <cstddef>

#include "core/base/view.h"

namespace vouch {

// Writes which of so many equal `bands` of its cell each of some rows' scores
// is in, from 1. Tied scores stay together, in the band that holds their
// middle.
void quantile_bands(View<double> score, View<double> counts,
                    View<unsigned> rows, std::size_t bands, Span<int> band);

}  // namespace vouch

#endif
