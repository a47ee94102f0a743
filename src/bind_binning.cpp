#include <cstdint>
#include <vector>

#include "bind.h"
#include "core/binning/edges.h"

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

// Ranks count from 1 here.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_order_statistics(SEXP score, SEXP counts, SEXP ranks) {
  vouch::Ranks from_zero;
  for (const double rank : bind::doubles(ranks)) {
    from_zero.push_back(static_cast<std::uint64_t>(rank) - 1);
  }
  return vouch::order_statistics(bind::doubles(score), bind::doubles(counts),
                                 from_zero, bind::monitor());
}
