#include <cstddef>
#include <vector>

#include "bind.h"
#include "core/scores/bands.h"
#include "core/scores/censoring.h"
#include "core/scores/hazards.h"

namespace {

// `rows` is from followed_in(), and `values` is another column of them.
vouch::FollowedRows followed(const Rcpp::List& rows, SEXP values) {
  return {{bind::integers(rows["by_time"]), bind::integers(rows["cell"]),
           bind::doubles(rows["time"]), bind::integers(rows["known"]),
           bind::doubles(rows["mass"]), Rcpp::as<double>(rows["tie"])},
          bind::length(values)};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_censoring_weights(const Rcpp::List& rows, SEXP region,
                                 int regions) {
  const vouch::FollowedRows own = followed(rows, region);
  Rcpp::NumericVector weights(Rf_xlength(region));
  vouch::censoring_weights(own, bind::output(weights));
  return Rcpp::List::create(Rcpp::Named("weight") = weights,
                            Rcpp::Named("void") = vouch::void_regions(
                                own, bind::doubles(weights),
                                bind::integers(region), bind::count(regions)));
}

// Gives the values of a statistic, with the curves' influence, in the memory of
// `values`. They must come from cpp_statistic() and have no other use.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_allow_for_censoring(const Rcpp::List& rows,
                                            Rcpp::NumericVector values,
                                            SEXP weight, SEXP region,
                                            SEXP estimate) {
  const vouch::Span<double> own = bind::output(values);
  const vouch::View<double> weights = bind::doubles(weight);
  const vouch::View<int> codes = bind::integers(region);
  const vouch::View<double> centres = bind::doubles(estimate);
  vouch::require(weights.size() == own.size() && codes.size() == own.size(),
                 "columns differ in length");
  const auto centre = [&](std::size_t i) {
    return vouch::is_code(codes[i], centres.size()) ? centres[codes[i] - 1] : 0;
  };
  for (std::size_t i = 0; i < own.size(); ++i)
    own[i] = weights[i] * (own[i] - centre(i));
  vouch::allow_for_censoring(followed(rows, region), own);
  for (std::size_t i = 0; i < own.size(); ++i) own[i] += centre(i);
  return values;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_censored_ratio(const Rcpp::List& rows, SEXP region, int regions,
                              const Rcpp::List& values, bool weighed) {
  Rcpp::NumericVector num(Rf_xlength(region));
  Rcpp::NumericVector den(Rf_xlength(region));
  const vouch::CensoredRegions found = vouch::censored_ratio(
      followed(rows, region), bind::integers(region), bind::count(regions),
      bind::row_values(values), weighed, bind::output(num), bind::output(den));
  return Rcpp::List::create(Rcpp::Named("num") = num, Rcpp::Named("den") = den,
                            Rcpp::Named("void") = found.is_void,
                            Rcpp::Named("heaviest") = found.heaviest,
                            Rcpp::Named("n") = found.rows,
                            Rcpp::Named("total") = found.total);
}

// [[Rcpp::export(rng = false)]]
double cpp_hazard_evidence(const Rcpp::List& rows, SEXP mark) {
  return vouch::hazard_evidence(followed(rows, mark), bind::doubles(mark));
}

// A row with no cell is in the first band.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_quantile_bands(SEXP score, SEXP counts, int bands,
                                       SEXP cell, int cells) {
  const std::size_t n = bind::length(score);
  vouch::require(bind::length(cell) == n &&
                     (Rf_isNull(counts) || bind::length(counts) == n),
                 "columns differ in length");
  bind::check_scores(bind::doubles(score));
  const vouch::CellRows members(bind::integers(cell), bind::count(cells));
  Rcpp::IntegerVector band(Rf_xlength(score), 1);
  for (std::size_t j = 0; j < bind::count(cells); ++j) {
    vouch::quantile_bands(bind::doubles(score), bind::doubles(counts),
                          members[j], bind::count(bands), bind::output(band));
  }
  return band;
}
