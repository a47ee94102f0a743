#ifndef VOUCH_CORE_BOUNDS_CUMULANTS_H
#define VOUCH_CORE_BOUNDS_CUMULANTS_H

#include <complex>
#include <vector>

#include "core/bounds/tail.h"

namespace vouch {

// K(s) = -sum(count log(1 - s z)), the log of the moment generating function.
// Terms with a small s z are pooled in one power series, so that a value costs
// little however many they are. Its imaginary part is right modulo 2 pi.
class Cumulants {
 public:
  struct Slopes {
    double first;
    double second;
  };

  Cumulants(const Terms& terms, double radius);

  std::complex<double> at(std::complex<double> s);
  Slopes slopes(double s);

 private:
  void pool(double radius);

  const Terms& terms_;
  double radius_ = 0;
  Terms apart_;
  // The coefficients of (s / radius)^k, from k = 1.
  std::vector<double> series_;
};

}  // namespace vouch

#endif
