#include <vector>

#include "bind.h"
#include "core/binning/edges.h"
#include "core/binning/weighted.h"
#include "core/linear/logistic.h"

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_uniform_mass_edges(SEXP score, SEXP region, SEXP counts,
                                  SEXP bins) {
  const vouch::Edges edges = vouch::uniform_mass_edges(
      bind::doubles(score), bind::integers(region), bind::doubles(counts),
      bind::doubles(bins), bind::monitor());
  return Rcpp::List::create(Rcpp::Named("region") = edges.region,
                            Rcpp::Named("value") = edges.value);
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_place_scores(SEXP score, SEXP region, SEXP edges,
                                     SEXP sizes) {
  Rcpp::IntegerVector slot = Rcpp::no_init(Rf_xlength(score));
  vouch::place_scores(bind::doubles(score), bind::integers(region),
                      bind::doubles(edges), bind::integers(sizes),
                      bind::output(slot));
  return slot;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_weighted_rates(SEXP bin, int bins, SEXP event, SEXP weight,
                              double most, double level) {
  using vouch::WeightedRate;
  const std::vector<WeightedRate> rates = vouch::weighted_rates(
      bind::integers(bin), bind::count(bins), bind::integers(event),
      bind::doubles(weight), most, level, bind::monitor());
  return Rcpp::List::create(
      Rcpp::Named("estimate") = bind::field(rates, &WeightedRate::estimate),
      Rcpp::Named("n_effective") =
          bind::field(rates, &WeightedRate::effective_rows),
      Rcpp::Named("limits") =
          bind::wrap_limits(bind::field(rates, &WeightedRate::limits)));
}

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
