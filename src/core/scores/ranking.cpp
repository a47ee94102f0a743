#include "core/scores/ranking.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <random>
#include <utility>

namespace vouch {

namespace {

using Scores = std::pair<double, double>;

// Sorted first, so that a seed deals alike whatever the order of the rows.
void shuffle(std::vector<Scores>& scores, std::mt19937_64& random) {
  std::sort(scores.begin(), scores.end());
  for (std::size_t left = scores.size(); left > 1; --left) {
    std::swap(scores[left - 1], scores[random() % left]);
  }
}

double win(double event, double other) {
  return (event > other ? 0.5 : 0) + (event >= other ? 0.5 : 0);
}

}  // namespace

double auc_of(const ScoredRows& all, View<unsigned> rows, Span<double> values) {
  std::vector<std::pair<double, unsigned>> sorted;
  sorted.reserve(rows.size());
  std::array<double, 2> total{};
  for (const unsigned row : rows) {
    sorted.emplace_back(all.score[row], row);
    total[all.event[row] == 1] += all.mass(row);
  }
  if (!(total[0] > 0 && total[1] > 0)) return std::nan("");
  std::sort(sorted.begin(), sorted.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  std::array<double, 2> below{};
  double auc = 0;
  for (std::size_t begin = 0, end = 0; begin < sorted.size(); begin = end) {
    std::array<double, 2> tied{};
    for (; end < sorted.size() && sorted[end].first == sorted[begin].first;
         ++end) {
      tied[all.event[sorted[end].second] == 1] += all.mass(sorted[end].second);
    }
    const std::array<double, 2> wins = {1 - (below[1] + tied[1] / 2) / total[1],
                                        (below[0] + tied[0] / 2) / total[0]};
    for (std::size_t i = begin; i < end && !values.empty(); ++i) {
      values[sorted[i].second] = wins[all.event[sorted[i].second] == 1];
    }
    auc += tied[1] * wins[1];
    below = {below[0] + tied[0], below[1] + tied[1]};
  }
  auc /= total[1];
  for (std::size_t i = 0; i < rows.size() && !values.empty(); ++i) {
    const double rarity =
        (total[0] + total[1]) / total[all.event[rows[i]] == 1];
    values[rows[i]] = auc + rarity * (values[rows[i]] - auc);
  }
  return auc;
}

std::vector<double> dealt_wins(const ScoredRows& all, View<double> rival,
                               View<unsigned> rows, std::uint64_t seed) {
  std::array<std::vector<Scores>, 2> classes;
  for (const unsigned row : rows) {
    std::vector<Scores>& own = classes[all.event[row] == 1];
    own.insert(own.end(), static_cast<std::size_t>(all.mass(row)),
               {all.score[row], rival.empty() ? 0 : rival[row]});
  }
  std::mt19937_64 random(seed);
  for (std::vector<Scores>& scores : classes) shuffle(scores, random);
  const std::size_t fewer = std::min(classes[0].size(), classes[1].size());
  const std::size_t more = std::max(classes[0].size(), classes[1].size());
  std::vector<double> shares(fewer);
  for (std::size_t i = 0; i < more && fewer > 0; ++i) {
    const Scores& event = classes[1][i % classes[1].size()];
    const Scores& other = classes[0][i % classes[0].size()];
    shares[i % fewer] += win(event.first, other.first) -
                         (rival.empty() ? 0 : win(event.second, other.second));
  }
  for (std::size_t i = 0; i < fewer; ++i) {
    const std::size_t dealt = more / fewer + (i < more % fewer ? 1 : 0);
    shares[i] /= static_cast<double>(dealt);
  }
  return shares;
}

}  // namespace vouch
