#ifndef VOUCH_CORE_BOUNDS_BINOMIAL_H
#define VOUCH_CORE_BOUNDS_BINOMIAL_H

// Limits for a rate from k events in n rows. `level` is the chance that a limit
// fails. These call R's maths library, so they stay on the main thread.

namespace vouch {

struct Limits {
  double lower;
  double upper;
};

// Clopper and Pearson's limits, each at `level`.
double exact_lower(double k, double n, double level);
double exact_upper(double k, double n, double level);

// The same for the mean of unequal probabilities (Mattner and Tasto, 2015).
double unequal_lower(double k, double n, double level);
double unequal_upper(double k, double n, double level);

// Holds at every n at once. The pair too fails with chance at most `level`.
Limits anytime_limits(double k, double n, double level);
bool anytime_excludes(double k, double n, double rate, double level);

// The empirical Bernstein bound. The pair too fails with at most that chance.
Limits bernstein_limits(double k, double n, double level);

// P(at most k events).
double binomial_cdf(double k, double n, double rate);

// The least k with P(more than k events) <= level.
double binomial_allowance(double level, double n, double rate);

// Algorithm 2 of the thesis: is a region with k errors in n rows answered?
bool conformal_answers(double k, double n, double total, double alpha);

}  // namespace vouch

#endif
