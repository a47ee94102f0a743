#include <cstdint>
#include <vector>

#include "bind.h"
#include "core/bounds/stepwise.h"
#include "core/search/proposals.h"

namespace {

// A rule is a list of conditions: a feature, counted from 1, and its bins.
Rcpp::List wrap_rules(const std::vector<vouch::Rule>& rules) {
  Rcpp::List wrapped;
  for (const vouch::Rule& rule : rules) {
    Rcpp::List conditions;
    for (const vouch::Condition& condition : rule) {
      std::vector<int> bins;
      for (unsigned bin = 0; bin < vouch::kBins; ++bin) {
        if ((condition.bins & vouch::bit(bin)) != 0) {
          bins.push_back(static_cast<int>(bin));
        }
      }
      conditions.push_back(Rcpp::List::create(
          Rcpp::Named("feature") = static_cast<int>(condition.feature + 1),
          Rcpp::Named("bins") = bins));
    }
    wrapped.push_back(conditions);
  }
  return wrapped;
}

std::vector<vouch::Feature> read_features(const Rcpp::List& binned) {
  std::vector<vouch::Feature> features;
  for (R_xlen_t j = 0; j < binned.size(); ++j) {
    const Rcpp::List feature = binned[j];
    SEXP bin = feature["bin"];
    vouch::require(TYPEOF(bin) == RAWSXP, "expected a raw vector");
    features.push_back({{RAW(bin), bind::length(bin)},
                        Rcpp::as<unsigned>(feature["size"]),
                        Rcpp::as<bool>(feature["ordered"])});
  }
  return features;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_propose_rules(const Rcpp::List& features, SEXP wrong,
                             SEXP expected, double alpha, double critical,
                             double test_ratio, int max_conditions,
                             int max_rules, int threads, SEXP progress) {
  const vouch::Table table(read_features(features), bind::integers(wrong),
                           bind::doubles(expected));
  const vouch::Proposals proposals = vouch::propose_rules(
      table,
      {alpha, critical, test_ratio, bind::count(max_conditions),
       bind::count(max_rules)},
      threads, bind::monitor(progress));
  Rcpp::List chains;
  for (const vouch::Chain& chain : proposals.chains) {
    chains.push_back(wrap_rules(chain.rules));
  }
  return Rcpp::List::create(Rcpp::Named("chains") = chains,
                            Rcpp::Named("promise") = bind::field(
                                proposals.chains, &vouch::Chain::promise),
                            Rcpp::Named("weak") = wrap_rules(proposals.weak));
}

// [[Rcpp::export(rng = false)]]
std::vector<bool> cpp_test_chains(SEXP k, SEXP n, SEXP chain, SEXP share,
                                  double alpha, double delta) {
  return vouch::test_chains(bind::doubles(k), bind::doubles(n),
                            bind::integers(chain), bind::doubles(share), alpha,
                            delta, bind::monitor());
}
