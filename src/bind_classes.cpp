#include <string>
#include <vector>

#include "bind.h"
#include "core/bounds/uniform.h"
#include "core/classes/disagreement.h"
#include "core/classes/hypothesis_class.h"
#include "core/tally/outcomes.h"

namespace {

vouch::Sample sample_of(const Rcpp::List& x, SEXP y) {
  vouch::Sample sample{bind::columns(x), bind::integers(y)};
  vouch::require(vouch::row_count(sample.x) == sample.y.size(),
                 "labels and features differ in length");
  return sample;
}

vouch::Capacity capacity_of(const std::string& name, int features) {
  return vouch::make_class(name, bind::count(features))->capacity();
}

Rcpp::List wrap_mass(const std::vector<vouch::MassBound>& bounds) {
  return Rcpp::List::create(
      Rcpp::Named("mass_lower") =
          bind::field(bounds, &vouch::MassBound::mass_lower),
      Rcpp::Named("upper") = bind::field(bounds, &vouch::MassBound::upper));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_class_fit(const std::string& name, const Rcpp::List& x,
                                  SEXP y, SEXP progress) {
  return vouch::make_class(name, bind::length(x))
      ->fit(sample_of(x, y), bind::monitor(progress));
}

// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_class_predict(const std::string& name,
                                   const std::vector<double>& hypothesis,
                                   const Rcpp::List& x) {
  const vouch::Columns columns = bind::columns(x);
  vouch::row_count(columns);
  return vouch::make_class(name, columns.size())->predict(hypothesis, columns);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_class_disagreement(const std::string& name,
                                  const std::vector<double>& hypothesis,
                                  const Rcpp::List& x, SEXP y, double allowance,
                                  const Rcpp::List& unlabelled, SEXP region,
                                  int regions, bool pairwise, double budget,
                                  SEXP progress) {
  const vouch::ClassPointer hypotheses =
      vouch::make_class(name, bind::length(x));
  vouch::Work work(budget, bind::monitor(progress));
  const auto near =
      hypotheses->near_best(sample_of(x, y), hypothesis, allowance, work);
  const std::vector<double> differing = vouch::disagreement_by_region(
      *hypotheses, hypothesis, *near, bind::columns(unlabelled),
      bind::integers(region), bind::count(regions), pairwise, work);
  return Rcpp::List::create(Rcpp::Named("differing") = differing,
                            Rcpp::Named("ran_out") = work.ran_out());
}

// [[Rcpp::export(rng = false)]]
std::vector<bool> cpp_class_contested(const std::string& name,
                                      const std::vector<double>& hypothesis,
                                      const Rcpp::List& x, SEXP y,
                                      double allowance,
                                      const Rcpp::List& points, double budget) {
  const vouch::ClassPointer hypotheses =
      vouch::make_class(name, bind::length(x));
  vouch::Work work(budget, bind::monitor());
  const vouch::Columns columns = bind::columns(points);
  const std::vector<int> labels = hypotheses->predict(hypothesis, columns);
  return hypotheses->near_best(sample_of(x, y), hypothesis, allowance, work)
      ->contested({columns, labels}, work);
}

// [[Rcpp::export(rng = false)]]
double cpp_uniform_deviation(const std::string& name, int features, double rows,
                             double delta, double constant) {
  return vouch::uniform_deviation(capacity_of(name, features), rows, delta,
                                  constant);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_uniform_limits(const std::string& name, int features, SEXP k,
                              SEXP n, double level) {
  const vouch::Capacity capacity = capacity_of(name, features);
  return bind::wrap_limits(bind::map_counts(k, n, [&](double x, double rows) {
    return vouch::uniform_limits(capacity, x, rows, level);
  }));
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_uniform_rows_to_decide(const std::string& name,
                                               int features, SEXP k, SEXP n,
                                               double alpha, double level) {
  const vouch::Certifies test =
      vouch::uniform_test(capacity_of(name, features), level);
  return bind::map_counts(k, n, [&](double x, double rows) {
    return vouch::rows_to_decide(x, rows, alpha, test, 1e9);
  });
}

// [[Rcpp::export(rng = false)]]
double cpp_binomial_allowance(double level, double n, double rate) {
  return vouch::binomial_allowance(level, n, rate);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sharp_decisiveness(double approx_error, SEXP differing,
                                  SEXP inside, double unlabelled,
                                  double level) {
  return wrap_mass(bind::map_counts(differing, inside, [=](double d, double n) {
    return vouch::sharp_decisiveness(approx_error, d, n, unlabelled, level);
  }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_over_mass(const std::vector<double>& joint_error,
                         const std::vector<double>& inside, double unlabelled,
                         double level) {
  std::vector<vouch::MassBound> bounds(inside.size());
  for (std::size_t i = 0; i < inside.size(); ++i) {
    bounds[i] =
        vouch::over_mass(joint_error.at(i), inside[i], unlabelled, level);
  }
  return wrap_mass(bounds);
}

// [[Rcpp::export(rng = false)]]
double cpp_count_twins(const Rcpp::List& x, SEXP row) {
  return vouch::count_twins(bind::columns(x), bind::doubles(row));
}
