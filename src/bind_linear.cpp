#include <vector>

#include "bind.h"
#include "core/linear/logistic.h"

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_logistic_scores(const Rcpp::List& x, SEXP sign,
                                        double penalty) {
  const vouch::Columns columns = bind::columns(x);
  const std::vector<double> weight(bind::length(sign), 1);
  return vouch::linear_scores(
      vouch::fit_logistic(columns, bind::doubles(sign), weight, penalty,
                          bind::monitor()),
      columns);
}
