#ifndef VOUCH_CORE_BASE_MONITOR_H
#define VOUCH_CORE_BASE_MONITOR_H

#include <functional>

namespace vouch {

// Long work calls this often, on the main thread, with the share that is done.
// It throws to interrupt, so no partial result is ever returned.
using Monitor = std::function<void(double)>;

}  // namespace vouch

#endif
