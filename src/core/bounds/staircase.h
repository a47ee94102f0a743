#ifndef VOUCH_CORE_BOUNDS_STAIRCASE_H
#define VOUCH_CORE_BOUNDS_STAIRCASE_H

#include <cstddef>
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

// Staircases that lie one inside another, so that a test on them has a p-value.
// Each is one fixed staircase with its levels raised to a power.
class NestedStaircases {
 public:
  explicit NestedStaircases(double lean);

  std::size_t size() const { return steps_.size(); }
  Step step(std::size_t j, double power) const;
  // The chance that every pair has a limit that fails. It falls with the power.
  double level(double power) const;
  double power_for(double wanted) const;

 private:
  std::vector<Step> steps_;
  bool swapped_;
};

}  // namespace vouch

#endif
