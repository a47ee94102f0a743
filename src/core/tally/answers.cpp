#include "core/tally/answers.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstddef>

#include "core/base/bisect.h"
#include "core/base/parallel.h"

namespace vouch {

bool label_scores(View<double> scores, double threshold, double highest,
                  int event, Span<int> labels, int threads) {
  require(is_code(event, 2), "the event is not one of two labels");
  const std::array<int, 2> choice = {3 - event, event};
  double edge = kInfinity;
  if (threshold < highest) edge = threshold;
  std::atomic<bool> in_range{true};
  parallel_rows(scores.size(), threads,
                [&, edge, choice](std::size_t begin, std::size_t end) {
                  const double* from = scores.begin();
                  int* to = labels.begin();
                  for (std::size_t i = begin; i < end; ++i) {
                    const double score = from[i];
                    to[i] = choice[score > edge];
                    if (score >= -kRoundingSlack && score <= 1 + kRoundingSlack)
                      continue;
                    if (std::isnan(score)) {
                      to[i] = kMissing;
                    } else {
                      in_range.store(false, std::memory_order_relaxed);
                    }
                  }
                });
  return in_range;
}

void answer_rows(View<int> region, View<int> region_status, View<int> predicted,
                 int labels, View<double> confidence, View<double> cutoff,
                 const Answers& answers, int threads) {
  const bool by_label = cutoff.size() > region_status.size();
  const std::size_t each = by_label ? static_cast<std::size_t>(labels) : 1;
  require(
      predicted.size() == region.size() &&
          (cutoff.empty() || (cutoff.size() == each * region_status.size() &&
                              confidence.size() == region.size())),
      "columns differ in length");
  const auto answer = [=](std::size_t i) {
    int status = kOutside;
    if (predicted[i] == kMissing) {
      status = kNoScore;
    } else if (is_code(region[i], region_status.size())) {
      status = region_status[region[i] - 1];
      if (!cutoff.empty() && status == kTrusted) {
        const int label = by_label ? std::clamp(predicted[i], 1, labels) : 1;
        const double own = cutoff[each * (region[i] - 1) + label - 1];
        if (!(confidence[i] >= own))
          status = own < kInfinity ? kBelowCutoff : kUndecided;
      }
    }
    // A mask, since a branch on the status would mispredict half the time.
    const int trusted = -static_cast<int>(status == kTrusted);
    const int kept = predicted[i] & trusted;
    answers.label[i] = kept | (kMissing & ~trusted);
    answers.set[i] = kept | ((labels + 1) & ~trusted);
    answers.status[i] = status;
  };
  parallel_rows(region.size(), threads,
                [&](std::size_t begin, std::size_t end) {
                  for (std::size_t i = begin; i < end; ++i) answer(i);
                });
}

}  // namespace vouch
