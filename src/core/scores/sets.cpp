#include "core/scores/sets.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <unordered_map>

#include "core/base/hash.h"

namespace vouch {

LabelScores::LabelScores(Columns probabilities, bool cumulative)
    : probabilities_(std::move(probabilities)),
      cumulative_(cumulative),
      scores_(probabilities_.size()) {
  row_count(probabilities_);
}

bool LabelScores::read(std::size_t row) {
  bool known = true;
  for (std::size_t label = 0; label < labels(); ++label) {
    scores_[label] = probabilities_[label][row];
    known = known && !std::isnan(scores_[label]);
  }
  if (!known) return false;
  top_ = static_cast<int>(std::max_element(scores_.begin(), scores_.end()) -
                          scores_.begin() + 1);
  if (cumulative_) accumulate();
  return true;
}

void LabelScores::accumulate() {
  sorted_.clear();
  for (std::size_t label = 0; label < labels(); ++label)
    sorted_.emplace_back(scores_[label], label);
  std::sort(sorted_.begin(), sorted_.end());
  double sum = 0;
  for (std::size_t begin = 0, end = 0; begin < labels(); begin = end) {
    while (end < labels() && sorted_[end].first == sorted_[begin].first)
      sum += sorted_[end++].first;
    for (std::size_t i = begin; i < end; ++i) scores_[sorted_[i].second] = sum;
  }
  for (double& score : scores_) score = sum > 0 ? score / sum : 1;
}

namespace {

struct HashOfSet {
  std::size_t operator()(const std::vector<int>& labels) const {
    std::uint64_t hash = 0;
    for (const int label : labels) hash = mix(hash + label);
    return hash;
  }
};

void find_members(const LabelScores& scores, const std::vector<int>& regions,
                  const Cutoffs& cutoffs, std::vector<int>& members) {
  members.clear();
  for (std::size_t label = 0; label < scores.labels(); ++label) {
    const auto passes = [&](int region) {
      return scores.scores()[label] >= cutoffs.at(region, label);
    };
    if (regions.empty() ||
        std::any_of(regions.begin(), regions.end(), passes)) {
      members.push_back(static_cast<int>(label + 1));
    }
  }
  if (members.empty()) members.push_back(scores.top());
}

}  // namespace

Sets label_sets(LabelScores scores, const std::vector<View<int>>& regions,
                const Cutoffs& cutoffs, const Monitor& monitor) {
  const std::size_t rows = scores.rows();
  require(cutoffs.values.size() ==
              cutoffs.regions * (cutoffs.by_label ? scores.labels() : 1),
          "the cutoffs and the labels do not match");
  for (const View<int>& layer : regions)
    require(layer.size() == rows, "columns differ in length");
  Sets sets;
  std::unordered_map<std::vector<int>, int, HashOfSet> codes;
  std::vector<int> own;
  std::vector<int> members;
  for (std::size_t row = 0; row < rows; ++row) {
    if (row % 256 == 0) monitor(0);
    own.clear();
    const bool known = scores.read(row);
    for (const View<int>& layer : regions) {
      if (known && is_code(layer[row], cutoffs.regions))
        own.push_back(layer[row]);
    }
    find_members(scores, own, cutoffs, members);
    const auto entry =
        codes.try_emplace(members, static_cast<int>(codes.size() + 1));
    sets.code.push_back(entry.first->second);
  }
  sets.members.resize(codes.size());
  for (const auto& [labels, code] : codes) sets.members[code - 1] = labels;
  return sets;
}

}  // namespace vouch
