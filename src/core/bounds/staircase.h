#ifndef VOUCH_CORE_BOUNDS_STAIRCASE_H
#define VOUCH_CORE_BOUNDS_STAIRCASE_H

#include <vector>

namespace vouch {

// The levels of a limit from each of two independent samples.
struct Step {
  double first;
  double second;
};

// Pairs of levels such that, but for a chance of `level`, both limits of at
// least one pair hold. So the worst pair bounds any function that rises in both
// quantities. `lean` is a guess, made without the outcomes, at the second
// limit's margin over the first's; it bears on tightness only.
std::vector<Step> staircase(double level, double lean);

}  // namespace vouch

#endif
