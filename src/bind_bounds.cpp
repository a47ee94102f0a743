#include <cstddef>
#include <vector>

#include "bind.h"
#include "core/bounds/band.h"
#include "core/bounds/binomial.h"
#include "core/bounds/design.h"
#include "core/bounds/hypergeometric.h"
#include "core/bounds/planning.h"
#include "core/bounds/staircase.h"
#include "core/bounds/stepwise.h"

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_exact_limits(SEXP k, SEXP n, double level) {
  return bind::wrap_limits(bind::map_counts(k, n, [=](double x, double rows) {
    return vouch::Limits{vouch::exact_lower(x, rows, level),
                         vouch::exact_upper(x, rows, level)};
  }));
}

// The exact limits of shares, out of numbers of trials that need not be whole.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_effective_limits(SEXP share, SEXP trials, double level) {
  const vouch::View<double> shares = bind::doubles(share);
  const vouch::View<double> sizes = bind::doubles(trials);
  vouch::require(shares.size() == sizes.size(), "columns differ in length");
  std::vector<vouch::Limits> limits;
  limits.reserve(shares.size());
  for (std::size_t i = 0; i < shares.size(); ++i) {
    limits.push_back(
        {1 - vouch::effective_upper(1 - shares[i], sizes[i], level),
         vouch::effective_upper(shares[i], sizes[i], level)});
  }
  return bind::wrap_limits(limits);
}

// [[Rcpp::export(rng = false)]]
double cpp_band_level(double n, double level) {
  return vouch::band_level(n, level, bind::monitor());
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_unequal_limits(SEXP k, SEXP n, double level) {
  return bind::wrap_limits(bind::map_counts(k, n, [=](double x, double rows) {
    return vouch::Limits{vouch::unequal_lower(x, rows, level),
                         vouch::unequal_upper(x, rows, level)};
  }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_anytime_limits(SEXP k, SEXP n, double level) {
  return bind::wrap_limits(bind::map_counts(k, n, [=](double x, double rows) {
    return vouch::anytime_limits(x, rows, level);
  }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_bernstein_limits(SEXP k, SEXP n, double level) {
  return bind::wrap_limits(bind::map_counts(k, n, [=](double x, double rows) {
    return vouch::bernstein_limits(x, rows, level);
  }));
}

// [[Rcpp::export(rng = false)]]
std::vector<bool> cpp_conformal_answers(SEXP k, SEXP n, double total,
                                        double alpha) {
  return bind::map_counts(k, n, [=](double x, double rows) {
    return vouch::conformal_answers(x, rows, total, alpha);
  });
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_rows_to_decide(SEXP k, SEXP n, double alpha,
                                       double level, bool anytime) {
  const vouch::Monitor poll = bind::monitor();
  return bind::map_counts(k, n, [&](double x, double rows) {
    return anytime ? vouch::rows_to_decide(x, rows, alpha,
                                           vouch::anytime_test(level))
                   : vouch::exact_rows_to_decide(x, rows, alpha, level, poll);
  });
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_binomial_p_values(SEXP k, SEXP n, double alpha) {
  return bind::map_counts(k, n, [=](double x, double rows) {
    return vouch::binomial_cdf(x, rows, alpha);
  });
}

// Fisher's, for each count's being lower than among the rest of `size` rows.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_fisher_p_values(SEXP k, SEXP n, double events,
                                        double size) {
  return bind::map_counts(k, n, [=](double x, double rows) {
    return vouch::drawn_cdf(x, rows, events, size);
  });
}

// [[Rcpp::export(rng = false)]]
std::vector<bool> cpp_test_chains(SEXP p_value, SEXP chain, SEXP share,
                                  double delta) {
  return vouch::test_chains(bind::doubles(p_value), bind::integers(chain),
                            bind::doubles(share), delta, bind::monitor());
}

// [[Rcpp::export(rng = false)]]
double cpp_rows_for_power(double alpha, double error, double level,
                          double power) {
  return vouch::rows_for_power(alpha, error, level, power, bind::monitor());
}

// [[Rcpp::export(rng = false)]]
double cpp_rows_for_width(double width, double level) {
  return vouch::rows_for_width(width, level);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_staircase(double level, double lean) {
  const std::vector<vouch::Step> steps = vouch::staircase(level, lean);
  return Rcpp::List::create(
      Rcpp::Named("first") = bind::field(steps, &vouch::Step::first),
      Rcpp::Named("second") = bind::field(steps, &vouch::Step::second));
}

// One side of the exact limits.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_exact_limit(SEXP k, SEXP n, double level, bool upper) {
  return bind::map_counts(k, n, [=](double x, double rows) {
    return upper ? vouch::exact_upper(x, rows, level)
                 : vouch::exact_lower(x, rows, level);
  });
}

// Limits on a population's events, at each of some levels.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_population_limits(double k, double n, double size, SEXP levels) {
  vouch::require(k >= 0 && k <= n && n <= size, "impossible counts");
  std::vector<vouch::Limits> limits;
  for (const double level : bind::doubles(levels)) {
    limits.push_back({size - vouch::most_events(n - k, n, size, level),
                      vouch::most_events(k, n, size, level)});
  }
  return bind::wrap_limits(limits);
}

// [[Rcpp::export(rng = false)]]
double cpp_draws_for_power(double size, double events, double allowed,
                           double level, double power) {
  return vouch::draws_for_power(size, events, allowed, level, power,
                                bind::monitor());
}
