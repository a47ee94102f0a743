#include "core/tally/aside.h"

#include <algorithm>
#include <utility>

#include "core/base/hash.h"

namespace vouch {

namespace {

// Places from 0 up to `total`, drawn with replacement, rising and distinct.
std::vector<std::uint64_t> draw_places(std::uint64_t seed, std::uint64_t total,
                                       std::size_t wanted) {
  std::vector<std::uint64_t> places;
  for (std::size_t i = 1; i <= wanted && total > 0; ++i)
    places.push_back(mix(seed + i * 0x9E3779B97F4A7C15ULL) % total);
  std::sort(places.begin(), places.end());
  places.erase(std::unique(places.begin(), places.end()), places.end());
  return places;
}

// Units stand in the order of their hashes, and are drawn by place. Drawing by
// hash would send equal units all one way.
std::vector<double> draw_units(const std::vector<std::uint64_t>& hashes,
                               View<double> counts, std::size_t wanted) {
  const auto count = [&](std::size_t i) {
    return counts.empty() ? 1 : static_cast<std::uint64_t>(counts[i]);
  };
  std::vector<std::pair<std::uint64_t, std::size_t>> sorted;
  sorted.reserve(hashes.size());
  std::uint64_t seed = 0;
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    sorted.emplace_back(hashes[i], i);
    seed += count(i) * mix(hashes[i]);
    total += count(i);
  }
  std::sort(sorted.begin(), sorted.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  const std::vector<std::uint64_t> places = draw_places(seed, total, wanted);
  std::vector<double> drawn(hashes.size());
  auto next = places.begin();
  std::uint64_t reached = 0;
  for (const auto& entry : sorted) {
    reached += count(entry.second);
    for (; next != places.end() && *next < reached; ++next)
      ++drawn[entry.second];
  }
  return drawn;
}

}  // namespace

std::vector<double> set_aside(const std::vector<std::uint64_t>& hashes,
                              View<double> counts, View<int> unit,
                              std::size_t units, std::size_t wanted) {
  require((counts.empty() || counts.size() == hashes.size()) &&
              (unit.empty() || unit.size() == hashes.size()),
          "columns differ in length");
  if (unit.empty()) return draw_units(hashes, counts, wanted);
  std::vector<double> rows(hashes.size(), 1);
  std::copy(counts.begin(), counts.end(), rows.begin());
  std::vector<std::uint64_t> clusters(units);
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    require(is_code(unit[i], units), "a row has no cluster");
    clusters[unit[i] - 1] += static_cast<std::uint64_t>(rows[i]) * hashes[i];
  }
  const std::vector<double> drawn = draw_units(clusters, {}, wanted);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] *= drawn[unit[i] - 1];
  return rows;
}

}  // namespace vouch
