#include "core/scores/selection.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "core/base/bisect.h"

namespace vouch {

namespace {

double counted_score(View<double> score, View<double> counts,
                     View<unsigned> rows, double rank) {
  std::vector<std::pair<double, double>> sorted;
  sorted.reserve(rows.size());
  for (const unsigned row : rows) sorted.emplace_back(score[row], counts[row]);
  std::sort(sorted.begin(), sorted.end());
  for (const auto& [value, count] : sorted) {
    rank -= count;
    if (rank <= 0) return value;
  }
  return sorted.back().first;
}

}  // namespace

double score_of_rank(View<double> score, View<double> counts,
                     View<unsigned> rows, double rank) {
  if (!(rank >= 1) || rows.empty()) return -kInfinity;
  if (!counts.empty()) return counted_score(score, counts, rows, rank);
  std::vector<double> own;
  own.reserve(rows.size());
  for (const unsigned row : rows) own.push_back(score[row]);
  const double place = std::min(rank, static_cast<double>(own.size())) - 1;
  const auto wanted = own.begin() + static_cast<std::ptrdiff_t>(place);
  std::nth_element(own.begin(), wanted, own.end());
  return *wanted;
}

}  // namespace vouch
