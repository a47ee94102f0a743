#include "core/scores/dealing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/base/hash.h"
#include "core/base/sort.h"

namespace vouch {

namespace {

// A row's score and its rival's. The non-events come first.
using Scores = std::pair<double, double>;
using Classes = std::array<std::vector<Scores>, 2>;

// One dealing's mean has a noise of about sqrt(1 / (12 n)), and the median of k
// has 1.25 / sqrt(k) of that. This many keep it near 0.002. Where each hand has
// five rows or more, that noise is small beside the sample's own, and is not
// worth the half of the level that a median costs.
int dealings_for(std::size_t larger, std::size_t smaller) {
  constexpr double kMost = 51;
  constexpr double kEnoughRows = 1 / (12 * 0.002 * 0.002);
  const double wanted = kEnoughRows / static_cast<double>(larger);
  if (wanted <= 1 || larger >= 5 * smaller) return 1;
  return static_cast<int>(std::min(kMost, std::ceil(1.57 * wanted))) | 1;
}

// Sorts the classes, and hashes where the events' scores fall among the others.
std::uint64_t sort_and_hash(Classes& classes) {
  for (std::vector<Scores>& scores : classes) {
    sort_by(scores.data(), scores.size(),
            [](const Scores& x) { return x.second; });
    sort_by(scores.data(), scores.size(),
            [](const Scores& x) { return x.first; });
  }
  const std::vector<Scores>& others = classes[0];
  std::uint64_t hash = others.size();
  std::size_t below = 0;
  for (const Scores& event : classes[1]) {
    while (below < others.size() && others[below] < event) ++below;
    hash = mix(hash + below + 1);
  }
  return hash;
}

// Adds where the events' rival scores fall among the others'. Were the first
// scores alone hashed, all samples whose classes they part would share a
// stream.
std::uint64_t hash_rivals(const Classes& classes, std::uint64_t hash) {
  std::vector<double> others;
  others.reserve(classes[0].size());
  for (const Scores& other : classes[0]) others.push_back(other.second);
  std::sort(others.begin(), others.end());
  for (const Scores& event : classes[1]) {
    const auto below =
        std::lower_bound(others.begin(), others.end(), event.second);
    hash = mix(hash + static_cast<std::uint64_t>(below - others.begin()) + 1);
  }
  return hash;
}

// Fisher and Yates's, on the stream of SplitMix64.
void shuffle(std::vector<Scores>& scores, std::uint64_t& state) {
  for (std::size_t left = scores.size(); left > 1; --left) {
    state += 0x9E3779B97F4A7C15ULL;
    std::swap(scores[left - 1], scores[mix(state) % left]);
  }
}

int half_wins(double event, double other) {
  return static_cast<int>(event > other) + static_cast<int>(event >= other);
}

// Adds the rows from `begin` to `end` of the smaller class, which are dealt
// `hand` rows each.
void add_hands(const Classes& classes, bool paired, std::size_t begin,
               std::size_t end, std::size_t hand, int dealing,
               Dealings& found) {
  const std::size_t fewer = std::min(classes[0].size(), classes[1].size());
  const bool few_events = classes[1].size() == fewer;
  const auto most = static_cast<std::ptrdiff_t>(2 * hand);
  std::vector<double> counts(4 * hand + 1);
  for (std::size_t i = begin; i < end; ++i) {
    std::ptrdiff_t halves = 0;
    for (std::size_t j = i; j < i + hand * fewer; j += fewer) {
      const Scores& event = classes[1][few_events ? i : j];
      const Scores& other = classes[0][few_events ? j : i];
      halves += half_wins(event.first, other.first);
      if (paired) halves -= half_wins(event.second, other.second);
    }
    ++counts[most + halves];
  }
  for (std::ptrdiff_t halves = -most; halves <= most; ++halves) {
    if (counts[most + halves] == 0) continue;
    found.dealing.push_back(dealing);
    found.share.push_back(static_cast<double>(halves) /
                          static_cast<double>(most));
    found.count.push_back(counts[most + halves]);
  }
}

}  // namespace

Dealings deal(const ScoredRows& all, View<double> rival, View<unsigned> rows) {
  Classes classes;
  for (const unsigned row : rows) {
    std::vector<Scores>& own = classes[all.event[row] == 1];
    const Scores scores{all.score[row], rival.empty() ? 0 : rival[row]};
    for (auto left = static_cast<std::size_t>(all.mass(row)); left > 0; --left)
      own.push_back(scores);
  }
  const std::size_t fewer = std::min(classes[0].size(), classes[1].size());
  const std::size_t more = std::max(classes[0].size(), classes[1].size());
  Dealings found;
  if (fewer == 0) return found;
  std::uint64_t state = sort_and_hash(classes);
  if (!rival.empty()) state = hash_rivals(classes, state);
  const std::size_t spare = more % fewer;
  for (int dealing = 1; dealing <= dealings_for(more, fewer); ++dealing) {
    for (std::vector<Scores>& scores : classes) shuffle(scores, state);
    add_hands(classes, !rival.empty(), 0, spare, more / fewer + 1, dealing,
              found);
    add_hands(classes, !rival.empty(), spare, fewer, more / fewer, dealing,
              found);
  }
  return found;
}

}  // namespace vouch
