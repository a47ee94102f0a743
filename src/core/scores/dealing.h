#ifndef VOUCH_CORE_SCORES_DEALING_H
#define VOUCH_CORE_SCORES_DEALING_H

#include <vector>

#include "core/scores/ranking.h"

// To deal is to share out the larger class at random among the smaller's rows.
// Each of those then has a share of wins. The shares are independent, with the
// AUC for their mean.

namespace vouch {

// A histogram of the shares of each dealing, which are numbered from 1.
struct Dealings {
  std::vector<int> dealing;
  std::vector<double> share;
  std::vector<double> count;
};

// An odd number of dealings, which depends on the classes' sizes alone. Their
// stream is seeded from the ranks, so the same rows always get the same ones.
// With a `rival`, its wins are taken from each share. Weights are whole counts.
Dealings deal(const ScoredRows& all, View<double> rival, View<unsigned> rows);

}  // namespace vouch

#endif
