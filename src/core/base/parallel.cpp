#include "core/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace vouch {

void parallel_for(std::size_t count, int threads,
                  const std::function<void(std::size_t)>& task,
                  const Monitor& monitor) {
  std::atomic<std::size_t> next{0};
  const auto work = [&](bool on_main_thread) {
    try {
      for (std::size_t i = next++; i < count; i = next++) {
        task(i);
        if (on_main_thread) {
          monitor(static_cast<double>(i + 1) / static_cast<double>(count));
        }
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  // A future from std::async joins its thread when it is destroyed.
  std::vector<std::future<void>> workers;
  const std::size_t wanted =
      std::min(count, static_cast<std::size_t>(std::max(threads, 1)));
  for (std::size_t i = 1; i < wanted; ++i) {
    workers.push_back(std::async(std::launch::async, work, false));
  }
  work(true);
  for (std::future<void>& worker : workers) worker.get();
}

void parallel_rows(std::size_t rows, int threads,
                   const std::function<void(std::size_t, std::size_t)>& task) {
  constexpr std::size_t kRun = 65536;
  parallel_for((rows + kRun - 1) / kRun, threads,
               [&](std::size_t run) {
                 task(run * kRun, std::min(rows, (run + 1) * kRun));
               },
               [](double) {});
}

}  // namespace vouch
