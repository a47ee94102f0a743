#include "core/binning/edges.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

#include "core/base/bisect.h"
#include "core/base/slots.h"
#include "core/tally/answers.h"

namespace vouch {

namespace {

double count_rows(View<double> score, View<double> counts) {
  return counts.empty() ? static_cast<double>(score.size())
                        : std::accumulate(counts.begin(), counts.end(), 0.0);
}

// From 0, and in whole numbers that cannot overflow.
Ranks edge_ranks(double rows, double bins) {
  require(bins >= 1 && bins <= rows + 1, "more bins than rows");
  const auto above = static_cast<std::uint64_t>(rows) + 1;
  const auto count = static_cast<std::uint64_t>(bins);
  Ranks ranks;
  for (std::uint64_t b = 1; b < count; ++b) {
    ranks.push_back(b * (above / count) +
                    (b * (above % count) + count - 1) / count - 1);
  }
  return ranks;
}

// Puts the values of these ranks where a sort would.
void select(std::vector<double>& values, std::size_t begin, std::size_t end,
            View<std::uint64_t> ranks, const Monitor& monitor) {
  if (ranks.empty()) return;
  monitor(0);
  const std::size_t half = ranks.size() / 2;
  std::nth_element(values.data() + begin, values.data() + ranks[half],
                   values.data() + end);
  select(values, begin, ranks[half], {ranks.begin(), half}, monitor);
  select(values, ranks[half] + 1, end,
         {ranks.begin() + half + 1, ranks.size() - half - 1}, monitor);
}

// Equal steps over the finite scores. A higher score never has a lower bucket.
class Buckets {
 public:
  explicit Buckets(View<double> score)
      : last_(static_cast<double>(
            std::min<std::size_t>(score.size() / 8, 32767))) {
    double high = -kInfinity;
    for (const double x : score) {
      low_ = std::isfinite(x) ? std::min(low_, x) : low_;
      high = std::isfinite(x) ? std::max(high, x) : high;
    }
    rate_ = last_ / (high - low_);
  }

  std::size_t size() const { return static_cast<std::size_t>(last_) + 1; }
  std::size_t of(double x) const {
    const double place = (x - low_) * rate_;
    return rate_ > 0 && place > 0 ? static_cast<int>(std::min(place, last_))
                                  : 0;
  }

 private:
  double last_;
  double low_ = kInfinity;
  double rate_;
};

// A histogram finds the few buckets that hold a rank; only those are searched.
std::vector<double> plain_order_statistics(View<double> score, Ranks ranks,
                                           const Monitor& monitor) {
  const Buckets buckets(score);
  std::vector<unsigned> size(buckets.size());
  for (const double x : score) ++size[buckets.of(x)];
  std::vector<char> wanted(buckets.size());
  std::uint64_t passed = 0;
  std::uint64_t skipped = 0;
  auto rank = ranks.begin();
  for (std::size_t b = 0; b < size.size(); ++b) {
    passed += size[b];
    for (; rank != ranks.end() && *rank < passed; ++rank) {
      wanted[b] = 1;
      *rank -= skipped;
    }
    if (wanted[b] == 0) skipped += size[b];
  }
  std::vector<double> kept;
  kept.reserve(passed - skipped);
  for (const double x : score) {
    if (wanted[buckets.of(x)] != 0) kept.push_back(x);
  }
  select(kept, 0, kept.size(), ranks, monitor);
  std::vector<double> values;
  for (const std::uint64_t at : ranks) values.push_back(kept[at]);
  return values;
}

std::vector<double> counted_order_statistics(View<double> score,
                                             View<double> counts,
                                             const Ranks& ranks) {
  std::vector<std::pair<double, double>> rows;
  for (std::size_t i = 0; i < score.size(); ++i) {
    rows.emplace_back(score[i], counts[i]);
  }
  std::sort(rows.begin(), rows.end());
  std::vector<double> values;
  std::size_t next = 0;
  double passed = 0;
  for (const std::uint64_t rank : ranks) {
    while (passed <= static_cast<double>(rank))
      passed += rows.at(next++).second;
    values.push_back(rows[next - 1].first);
  }
  return values;
}

void add_edges(Edges& edges, int region, View<double> score,
               View<double> counts, double bins, const Monitor& monitor) {
  std::vector<double> values = order_statistics(
      score, counts, edge_ranks(count_rows(score, counts), bins), monitor);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  edges.value.insert(edges.value.end(), values.begin(), values.end());
  edges.region.resize(edges.value.size(), region);
}

std::vector<std::vector<double>> by_region(View<double> values,
                                           View<int> region,
                                           std::size_t regions) {
  require(values.empty() || values.size() == region.size(),
          "columns differ in length");
  std::vector<std::vector<double>> parts(regions);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (is_code(region[i], regions)) parts[region[i] - 1].push_back(values[i]);
  }
  return parts;
}

}  // namespace

std::vector<double> order_statistics(View<double> score, View<double> counts,
                                     const Ranks& ranks,
                                     const Monitor& monitor) {
  require(counts.empty() || counts.size() == score.size(),
          "columns differ in length");
  require(ranks.empty() ||
              static_cast<double>(ranks.back()) < count_rows(score, counts),
          "a rank is past the rows");
  return counts.empty() ? plain_order_statistics(score, ranks, monitor)
                        : counted_order_statistics(score, counts, ranks);
}

Edges uniform_mass_edges(View<double> score, View<int> region,
                         View<double> counts, View<double> bins,
                         const Monitor& monitor) {
  Edges edges;
  if (region.empty()) {
    require(bins.size() == 1, "there is one region");
    add_edges(edges, 1, score, counts, bins[0], monitor);
    return edges;
  }
  const auto scores = by_region(score, region, bins.size());
  const auto weights = by_region(counts, region, bins.size());
  for (std::size_t r = 0; r < bins.size(); ++r) {
    add_edges(edges, static_cast<int>(r + 1), scores[r], weights[r], bins[r],
              monitor);
  }
  return edges;
}

void place_scores(View<double> score, View<int> region, View<double> edges,
                  View<int> sizes, Span<int> slot) {
  std::vector<std::size_t> start{0};
  for (const int size : sizes) {
    require(size >= 1, "a region has no edges");
    start.push_back(start.back() + size);
  }
  require(start.back() == edges.size() &&
              (region.empty() || region.size() == score.size()),
          "edges and regions do not match");
  for (std::size_t i = 0; i < score.size(); ++i) {
    const int code = region.empty() ? 1 : region[i];
    slot[i] = kMissing;
    if (!is_code(code, sizes.size())) continue;
    const View<double> own(&edges[start[code - 1]], sizes[code - 1]);
    const std::size_t at = slot_of(own, score[i]);
    if (at > 0 && at < 2 * own.size()) {
      slot[i] = static_cast<int>(2 * start[code - 1] + at);
    }
  }
}

}  // namespace vouch
