#include <vector>

#include "bind.h"
#include "core/scores/censoring.h"

namespace {

vouch::FollowedRows followed_rows(const Rcpp::List& rows) {
  return {bind::integers(rows["order"]), bind::integers(rows["cell"]),
          bind::doubles(rows["time"]), bind::integers(rows["known"]),
          bind::doubles(rows["mass"])};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_censoring_weights(const Rcpp::List& rows) {
  return vouch::censoring_weights(followed_rows(rows));
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_allow_for_censoring(const Rcpp::List& rows,
                                            SEXP weighted) {
  return vouch::allow_for_censoring(followed_rows(rows),
                                    bind::doubles(weighted));
}
