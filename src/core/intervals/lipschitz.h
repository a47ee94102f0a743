#ifndef VOUCH_CORE_INTERVALS_LIPSCHITZ_H
#define VOUCH_CORE_INTERVALS_LIPSCHITZ_H

#include <vector>

#include "core/base/monitor.h"
#include "core/intervals/envelope.h"
#include "core/intervals/groups.h"

namespace vouch {

// Two groups' means differ by at most the slack over the mean distance between
// their rows. Gives the least multiple of lambda at which every pair's limits
// allow that, or 1 if lambda itself does.
double least_multiple(std::vector<Group> groups, const Smoothness& smoothness,
                      double delta, int threads, const Monitor& monitor);

// The group of all rows, and those that give the tightest limit at some group's
// centre. Leaving groups out is always valid, and the rest add next to nothing.
std::vector<Group> useful_groups(const std::vector<Group>& groups,
                                 const Smoothness& smoothness, int threads,
                                 const Monitor& monitor);

// The limits that a group gives at every point of its own box.
Limits limits_in_box(const Group& group, const Smoothness& smoothness);

}  // namespace vouch

#endif
