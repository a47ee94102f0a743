#ifndef VOUCH_CORE_BASE_PARALLEL_H
#define VOUCH_CORE_BASE_PARALLEL_H

#include <cstddef>
#include <functional>

#include "core/base/monitor.h"

namespace vouch {

// Runs task(0), ..., task(count - 1), which must be short and must not call R.
// Always joins its threads, and rethrows the first exception.
void parallel_for(std::size_t count, int threads,
                  const std::function<void(std::size_t)>& task,
                  const Monitor& monitor);

// The same, for task(begin, end) over runs that together cover so many rows.
void parallel_rows(std::size_t rows, int threads,
                   const std::function<void(std::size_t, std::size_t)>& task);

}  // namespace vouch

#endif
