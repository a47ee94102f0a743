#include <cstdint>
#include <vector>

#include "bind.h"
#include "core/search/proposals.h"
#include "core/search/starts.h"

namespace {

// A rule is a list of conditions: a feature, counted from 1, and its bins.
Rcpp::List wrap_rule(const vouch::Rule& rule) {
  Rcpp::List conditions;
  for (const vouch::Condition& condition : rule) {
    std::vector<int> bins;
    for (unsigned bin = 0; bin < vouch::kBins; ++bin) {
      if ((condition.bins & vouch::bit(bin)) != 0)
        bins.push_back(static_cast<int>(bin));
    }
    conditions.push_back(Rcpp::List::create(
        Rcpp::Named("feature") = static_cast<int>(condition.feature + 1),
        Rcpp::Named("bins") = bins));
  }
  return conditions;
}

Rcpp::List wrap_proposals(const vouch::Proposals& proposals) {
  Rcpp::List trials;
  for (const vouch::Trial& trial : proposals.trials) {
    trials.push_back(Rcpp::List::create(
        Rcpp::Named("chain") = trial.chain, Rcpp::Named("share") = trial.share,
        Rcpp::Named("rule") = wrap_rule(trial.rule),
        Rcpp::Named("holes") = trial.holes,
        Rcpp::Named("slices") = wrap_rule(trial.slices)));
  }
  Rcpp::List weak;
  for (const vouch::WeakSpot& spot : proposals.weak) {
    weak.push_back(
        Rcpp::List::create(Rcpp::Named("within") = wrap_rule(spot.within),
                           Rcpp::Named("rule") = wrap_rule(spot.rule)));
  }
  return Rcpp::List::create(Rcpp::Named("trials") = trials,
                            Rcpp::Named("weak") = weak);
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
                             SEXP expected, SEXP weight, const Rcpp::List& goal,
                             int threads, SEXP progress) {
  const vouch::Table table(read_features(features), bind::doubles(wrong),
                           bind::doubles(expected), bind::doubles(weight));
  const auto number = [&](const char* name) {
    return Rcpp::as<double>(goal[name]);
  };
  const auto size = [&](const char* name) {
    return bind::count(Rcpp::as<int>(goal[name]));
  };
  return wrap_proposals(vouch::propose_rules(
      table,
      {number("alpha"), number("critical"), number("test_ratio"),
       size("max_conditions"), size("max_rules"), Rcpp::as<bool>(goal["clean"]),
       number("slice")},
      threads, bind::monitor(progress)));
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_start_shares(SEXP cutoffs, SEXP units, SEXP errors,
                                     double alpha, double critical,
                                     double ratio) {
  return vouch::start_shares(bind::doubles(cutoffs), bind::doubles(units),
                             bind::doubles(errors), {alpha, critical, ratio},
                             bind::monitor());
}
