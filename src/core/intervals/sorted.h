#ifndef VOUCH_CORE_INTERVALS_SORTED_H
#define VOUCH_CORE_INTERVALS_SORTED_H

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "core/base/parallel.h"
#include "core/base/view.h"

namespace vouch {

// The rows in order of x. A place is a rank at which no tie is split.
class Sorted {
 public:
  Sorted(View<double> x, View<int> event, int threads, const Monitor& monitor) {
    std::array<std::vector<double>, 2> parts;
    const auto events = std::count(event.begin(), event.end(), 1);
    parts[0].reserve(x.size() - events);
    parts[1].reserve(events);
    for (std::size_t i = 0; i < x.size(); ++i) {
      parts[event[i] == 1 ? 1 : 0].push_back(x[i]);
    }
    parallel_for(
        2, threads,
        [&](std::size_t i) { std::sort(parts[i].begin(), parts[i].end()); },
        monitor);
    values_.resize(x.size());
    events_.resize(x.size() + 1);
    for (std::size_t i = 0, hits = 0; i < x.size(); ++i) {
      const bool hit =
          hits < parts[1].size() &&
          (i - hits == parts[0].size() || parts[1][hits] < parts[0][i - hits]);
      values_[i] = hit ? parts[1][hits] : parts[0][i - hits];
      hits += hit ? 1 : 0;
      events_[i + 1] = static_cast<int>(hits);
    }
  }

  std::size_t size() const { return values_.size(); }
  double value(std::size_t rank) const { return values_[rank]; }
  double events(std::size_t begin, std::size_t end) const {
    return events_[end] - events_[begin];
  }

  std::size_t place_from(std::size_t rank) const {
    if (rank >= size()) return size();
    if (rank == 0 || values_[rank - 1] != values_[rank]) return rank;
    return std::upper_bound(values_.begin(), values_.end(), values_[rank]) -
           values_.begin();
  }

  std::size_t place_until(std::size_t rank) const {
    return std::lower_bound(values_.begin(), values_.end(), values_[rank]) -
           values_.begin();
  }

 private:
  std::vector<double> values_;
  std::vector<int> events_;
};

}  // namespace vouch

#endif
