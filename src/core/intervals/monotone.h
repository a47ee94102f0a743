#ifndef VOUCH_CORE_INTERVALS_MONOTONE_H
#define VOUCH_CORE_INTERVALS_MONOTONE_H

#include <vector>

#include "core/base/monitor.h"
#include "core/base/view.h"

namespace vouch {

// Neighbouring observed values, `from` the first `to` the last, that share an
// estimate and limits.
struct Piece {
  double from;
  double to;
  double rows;
  double events;
  double estimate;
  double lower;
  double upper;
};

// A band for a probability that does not fall as x rises, with the isotonic
// estimate. Limits that cross refute that it never falls.
std::vector<Piece> monotone_band(View<double> x, View<int> event, double delta,
                                 int threads, const Monitor& monitor);

}  // namespace vouch

#endif
