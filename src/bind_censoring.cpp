#include "bind.h"
#include "core/scores/censoring.h"
#include "core/scores/hazards.h"

namespace {

vouch::FollowedRows followed_rows(const Rcpp::List& rows) {
  return {bind::integers(rows["order"]), bind::integers(rows["cell"]),
          bind::doubles(rows["time"]),   bind::integers(rows["known"]),
          bind::doubles(rows["mass"]),   Rcpp::as<double>(rows["tie"])};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_censoring_weights(const Rcpp::List& rows) {
  Rcpp::NumericVector weights(Rf_xlength(rows["cell"]));
  vouch::censoring_weights(followed_rows(rows), bind::output(weights));
  return weights;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_allow_for_censoring(const Rcpp::List& rows,
                                            SEXP weighted) {
  Rcpp::NumericVector values = Rcpp::no_init(Rf_xlength(weighted));
  vouch::allow_for_censoring(followed_rows(rows), bind::doubles(weighted),
                             bind::output(values));
  return values;
}

// [[Rcpp::export(rng = false)]]
double cpp_hazard_evidence(const Rcpp::List& rows, SEXP mark) {
  return vouch::hazard_evidence(followed_rows(rows), bind::doubles(mark));
}
