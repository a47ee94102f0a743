#include <cmath>
#include <cstddef>
#include <vector>

#include "bind_samples.h"
#include "core/base/normal.h"
#include "core/base/parallel.h"
#include "core/bounds/approximate.h"
#include "core/bounds/betting.h"
#include "core/bounds/design.h"
#include "core/bounds/gaffke.h"
#include "core/bounds/judge.h"
#include "core/bounds/planning.h"
#include "core/bounds/strata.h"

namespace {

// Applies a function of a sample and its number to each cell of a tally.
template <typename Function>
auto map_samples(const Rcpp::List& tally, int threads,
                 const Function& function) {
  const std::vector<vouch::UnitSample> samples = bind::samples(tally);
  std::vector<decltype(function(samples[0], 0))> results(samples.size());
  vouch::parallel_for(
      samples.size(), threads,
      [&](std::size_t i) { results[i] = function(samples[i], i); },
      bind::monitor());
  return results;
}

// Limits from a function of a sample, its number and whether it is mirrored,
// which gives an upper one. Each side is a task of its own.
template <typename Upper>
Rcpp::List unit_limits(const Rcpp::List& tally, int threads,
                       const Upper& upper) {
  const std::vector<vouch::UnitSample> samples = bind::samples(tally);
  std::vector<vouch::Limits> limits(samples.size());
  const auto find = [&](std::size_t task) {
    const std::size_t i = task / 2;
    if (task % 2 == 0) {
      limits[i].lower = 0 - upper(samples[i].mirrored(), i, true);
    } else {
      limits[i].upper = upper(samples[i], i, false);
    }
  };
  vouch::parallel_for(2 * samples.size(), threads, find, bind::monitor());
  return bind::wrap_limits(limits);
}

// Some columns, each with a value for every cell of a tally.
vouch::Columns cell_columns(const Rcpp::List& tally, const Rcpp::List& given,
                            std::size_t size) {
  vouch::Columns columns = bind::columns(given);
  vouch::require(columns.size() == size &&
                     vouch::row_count(columns) == bind::length(tally["n"]),
                 "each cell needs a value in each column");
  return columns;
}

// The columns are the size, the low and the high guess, and the stretch.
vouch::Unseen unseen_at(const vouch::Columns& unit, std::size_t i,
                        bool mirrored) {
  return {unit[0][i], mirrored ? -unit[1][i] : unit[2][i], unit[3][i]};
}

// The columns are in the order of the fields.
vouch::Design design_at(const vouch::Columns& design, std::size_t i) {
  return {design[0][i], design[1][i], design[2][i], design[3][i],
          static_cast<vouch::Shape>(design[4][i])};
}

// Applies a function of two strata to each cell. The list has a tally of the
// `first` and of the `second`, one of their `corners`, and their `rows`.
template <typename Function>
auto map_strata(const Rcpp::List& strata, int threads,
                const Function& function) {
  const Rcpp::List first = strata["first"];
  const std::vector<vouch::UnitSample> second = bind::samples(strata["second"]);
  const std::vector<vouch::UnitSample> corners =
      bind::samples(strata["corners"]);
  const vouch::View<double> rows = bind::doubles(strata["rows"]);
  vouch::require(second.size() == bind::length(first["n"]) &&
                     corners.size() == 2 && rows.size() == 2,
                 "the strata do not match");
  return map_samples(
      first, threads, [&](const vouch::UnitSample& sample, std::size_t i) {
        return function(vouch::Strata{
            {{sample, corners[0], rows[0]}, {second[i], corners[1], rows[1]}}});
      });
}

vouch::Strata mirrored(const vouch::Strata& strata) {
  return {strata[0].mirrored(), strata[1].mirrored()};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_gaffke_limits(const Rcpp::List& tally, double level,
                             int threads) {
  return unit_limits(tally, threads,
                     [=](const vouch::UnitSample& side, std::size_t, bool) {
                       return vouch::gaffke_upper(side, level);
                     });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_betting_limits(const Rcpp::List& tally, double level,
                              int threads) {
  return unit_limits(tally, threads,
                     [=](const vouch::UnitSample& side, std::size_t, bool) {
                       return vouch::betting_upper(side, level);
                     });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_approximate_limits(const Rcpp::List& tally,
                                  const Rcpp::List& unseen, double level,
                                  int threads) {
  const vouch::Columns unit = cell_columns(tally, unseen, 4);
  return unit_limits(
      tally, threads,
      [&](const vouch::UnitSample& side, std::size_t i, bool mirrored) {
        return vouch::approximate_upper(side, unseen_at(unit, i, mirrored),
                                        level);
      });
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_approximate_p_values(const Rcpp::List& tally,
                                             const Rcpp::List& unseen,
                                             double ratio, int threads) {
  const vouch::Columns unit = cell_columns(tally, unseen, 4);
  return map_samples(tally, threads,
                     [&](const vouch::UnitSample& sample, std::size_t i) {
                       return vouch::approximate_p_value(
                           sample, unseen_at(unit, i, false), ratio);
                     });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_design_limits(const Rcpp::List& tally, const Rcpp::List& unseen,
                             const Rcpp::List& design, double level) {
  const vouch::Columns unit = cell_columns(tally, unseen, 4);
  const vouch::Columns known = cell_columns(tally, design, 5);
  return unit_limits(
      tally, 1,
      [&](const vouch::UnitSample& side, std::size_t i, bool mirrored) {
        return vouch::design_upper(side, design_at(known, i),
                                   unseen_at(unit, i, mirrored), level);
      });
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_design_p_values(const Rcpp::List& tally,
                                        const Rcpp::List& unseen,
                                        const Rcpp::List& design,
                                        double ratio) {
  const vouch::Columns unit = cell_columns(tally, unseen, 4);
  const vouch::Columns known = cell_columns(tally, design, 5);
  return map_samples(
      tally, 1, [&](const vouch::UnitSample& sample, std::size_t i) {
        return vouch::design_p_value(sample, design_at(known, i),
                                     unseen_at(unit, i, false), ratio);
      });
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_gaffke_p_values(const Rcpp::List& tally, double ratio,
                                        int threads) {
  return map_samples(tally, threads,
                     [=](const vouch::UnitSample& sample, std::size_t) {
                       return vouch::gaffke_p_value(sample, ratio);
                     });
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_units_to_decide(const Rcpp::List& tally, double target,
                                        double level, bool anytime) {
  const double critical =
      anytime ? vouch::betting_critical(level) : -vouch::normal_quantile(level);
  return map_samples(tally, 1,
                     [=](const vouch::UnitSample& sample, std::size_t) {
                       return vouch::units_to_decide(sample, target, critical);
                     });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_describe_units(const Rcpp::List& tally) {
  struct Summary {
    double estimate;
    double units;
    double effective;
    double std_error;
    double typical;
  };
  const std::vector<Summary> found =
      map_samples(tally, 1, [](const vouch::UnitSample& sample, std::size_t) {
        const double estimate = sample.estimate();
        const bool known = !std::isnan(estimate);
        const vouch::Moments sums = sample.moments(estimate);
        return Summary{
            known ? estimate : NA_REAL, sums.units, sample.effective_units(),
            known && sums.units > 1
                ? std::sqrt(sums.second * sums.units / (sums.units - 1)) /
                      sums.den
                : NA_REAL,
            sample.typical_den()};
      });
  return Rcpp::List::create(
      Rcpp::Named("estimate") = bind::field(found, &Summary::estimate),
      Rcpp::Named("units") = bind::field(found, &Summary::units),
      Rcpp::Named("effective") = bind::field(found, &Summary::effective),
      Rcpp::Named("std_error") = bind::field(found, &Summary::std_error),
      Rcpp::Named("typical") = bind::field(found, &Summary::typical));
}

// The evidence that each cell's ratio is above the target, or else below it.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_log_wealth(const Rcpp::List& tally, double target,
                                   bool above, double stake) {
  return map_samples(
      tally, 1, [=](const vouch::UnitSample& sample, std::size_t) {
        return above ? vouch::log_wealth(sample.mirrored(), -target, stake)
                     : vouch::log_wealth(sample, target, stake);
      });
}

// Both ways of computing the tail, so that each can check the other.
// [[Rcpp::export(rng = false)]]
double cpp_exponential_tail(SEXP value, SEXP count, bool by_recursion) {
  const vouch::View<double> values = bind::doubles(value);
  const vouch::View<double> counts = bind::doubles(count);
  vouch::require(values.size() == counts.size(), "columns differ in length");
  vouch::Terms terms;
  for (std::size_t i = 0; i < values.size(); ++i)
    terms.push_back({values[i], counts[i]});
  return by_recursion ? vouch::tail_by_recursion(terms)
                      : vouch::tail_by_inversion(terms);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_judged_limits(const Rcpp::List& residuals,
                             const Rcpp::List& verdicts, double lambda,
                             bool is_mean, const Rcpp::List& start,
                             double level, int threads) {
  const std::vector<vouch::UnitSample> pool = bind::samples(verdicts);
  const vouch::View<double> lower = bind::doubles(start["lower"]);
  const vouch::View<double> upper = bind::doubles(start["upper"]);
  const std::size_t cells = bind::length(residuals["n"]);
  vouch::require(
      pool.size() == cells && lower.size() == cells && upper.size() == cells,
      "tallies differ in length");
  return bind::wrap_limits(map_samples(
      residuals, threads, [&](const vouch::UnitSample& sample, std::size_t i) {
        const vouch::Judged judged{sample, pool[i], lambda, is_mean};
        return vouch::Limits{
            0 - vouch::judged_upper(judged.mirrored(), -lower[i], level),
            vouch::judged_upper(judged, upper[i], level)};
      }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_strata_limits(const Rcpp::List& strata, double level,
                             int threads) {
  return bind::wrap_limits(
      map_strata(strata, threads, [=](const vouch::Strata& cell) {
        return vouch::Limits{0 - vouch::strata_upper(mirrored(cell), level),
                             vouch::strata_upper(cell, level)};
      }));
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_strata_p_values(const Rcpp::List& strata, double ratio,
                                        bool at_most, int threads) {
  return map_strata(strata, threads, [=](const vouch::Strata& cell) {
    return at_most ? vouch::strata_p_value(cell, ratio)
                   : vouch::strata_p_value(mirrored(cell), -ratio);
  });
}
