#ifndef VOUCH_CORE_SCORES_SETS_H
#define VOUCH_CORE_SCORES_SETS_H

#include <cstddef>
#include <utility>
#include <vector>

#include "core/base/monitor.h"
#include "core/base/view.h"

// A set holds each label whose score is at least its cutoff.

namespace vouch {

// One row's scores at a time, from a column of probabilities for each label.
class LabelScores {
 public:
  // A cumulative score is the probability of all the labels that are no more
  // likely, as a share of the row's total.
  LabelScores(Columns probabilities, bool cumulative);

  std::size_t rows() const { return row_count(probabilities_); }
  std::size_t labels() const { return probabilities_.size(); }

  // False if a probability is missing.
  bool read(std::size_t row);
  const std::vector<double>& scores() const { return scores_; }

  // The likeliest label, from 1; the first of any that tie.
  int top() const { return top_; }

 private:
  void accumulate();

  Columns probabilities_;
  bool cumulative_;
  std::vector<double> scores_;
  std::vector<std::pair<double, std::size_t>> sorted_;
  int top_ = 0;
};

// A region's cutoff for each label, or one for all of them.
struct Cutoffs {
  View<double> values;
  std::size_t regions;
  bool by_label;

  double at(int region, std::size_t label) const {
    return values[by_label ? (region - 1) * (values.size() / regions) + label
                           : region - 1];
  }
};

struct Sets {
  // Each row's place among the distinct sets, from 1.
  std::vector<int> code;
  std::vector<std::vector<int>> members;
};

// `regions` has each row's region in each layer. A row takes the lowest of its
// cutoffs. One in no region, or with a missing probability, gets every label,
// and an empty set becomes the top label.
Sets label_sets(LabelScores scores, const std::vector<View<int>>& regions,
                const Cutoffs& cutoffs, const Monitor& monitor);

}  // namespace vouch

#endif
