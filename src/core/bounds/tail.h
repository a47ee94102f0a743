#ifndef VOUCH_CORE_BOUNDS_TAIL_H
#define VOUCH_CORE_BOUNDS_TAIL_H

#include <vector>

// P(z_1 E_1 + ... + z_n E_n >= 0), for independent standard exponentials E.
// Nothing here calls R.

namespace vouch {

// A value of z, and the whole number of times that it occurs.
struct Term {
  double value;
  double count;
};

using Terms = std::vector<Term>;

// By whichever of the next two is quicker.
double exponential_tail(const Terms& terms);

// Exact. It takes the number of positive terms times that of negative ones.
double tail_by_recursion(const Terms& terms);

// Never below the exact value, and as a rule within 1e-9 of itself above it.
double tail_by_inversion(const Terms& terms);

}  // namespace vouch

#endif
