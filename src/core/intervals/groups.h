#ifndef VOUCH_CORE_INTERVALS_GROUPS_H
#define VOUCH_CORE_INTERVALS_GROUPS_H

#include <vector>

#include "core/base/monitor.h"
#include "core/base/view.h"
#include "core/bounds/binomial.h"
#include "core/intervals/cloud.h"
#include "core/intervals/envelope.h"

namespace vouch {

// The rows in a box, and limits for their mean probability.
struct Group {
  Box box;
  std::vector<double> centre;
  // The standard deviation along each feature.
  std::vector<double> spread;
  double rows = 0;
  double events = 0;
  Limits limits{0, 1};
};

// The nodes of a few k-d trees, built from the features alone. `scale` weighs
// the features' units.
std::vector<Group> multiscale_groups(const Columns& x, View<int> event,
                                     View<double> scale,
                                     const Monitor& monitor);

// Gives the groups limits that all hold with probability 1 - delta.
void set_limits(std::vector<Group>& groups, const Smoothness& smoothness,
                double delta, const Monitor& monitor);

}  // namespace vouch

#endif
