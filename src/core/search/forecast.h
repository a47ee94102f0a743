#ifndef VOUCH_CORE_SEARCH_FORECAST_H
#define VOUCH_CORE_SEARCH_FORECAST_H

#include <cstddef>

#include "core/search/beam.h"

namespace vouch {

struct Goal {
  double alpha;
  // The normal quantile of 1 - delta.
  double critical;
  // Test rows for each row of the search.
  double test_ratio;
  std::size_t max_conditions;
  std::size_t max_rules;
  // Aim at the rows whose own error is at most alpha, not at the most rows.
  bool clean;
  // The share of a rule that each of its slices holds, or 0 for no slices.
  double slice;
};

// Forecasts a rule's test. The errors seen are blended with those that the
// model's confidence expects, which are less noisy but may be biased. `lean` is
// 1 to allow for a rule that looks too good, and -1 for one that looks too bad.
class Forecast {
 public:
  explicit Forecast(const Goal& goal) : goal_(goal) {}

  const Goal& goal() const { return goal_; }

  // Standard deviations by which the test is expected to pass.
  double margin(const Candidate& candidate, double lean = 1) const;

  // The rows that it is expected to certify.
  double promise(const Candidate& candidate) const;

  // Lagrange's form of "the most rows at a low error", at this price.
  Objective surplus(double price, double lean) const;

  // The errors beyond alpha, as they were seen. A blend would favour large
  // rules, and take good rows into a hole.
  Objective excess() const;

  // How plainly a rule's error is above this bar.
  Objective clarity(double bar) const;

  // The log likelihood ratio for an error above this bar, less the luck of the
  // search. It sees a small rule that errs often, which the blend discounts.
  static Objective evidence(double bar);

 private:
  struct Rate {
    double mean;
    double variance;
  };

  Rate rate(const Candidate& candidate, double lean) const;

  Goal goal_;
};

}  // namespace vouch

#endif
