#include <cmath>
#include <utility>
#include <vector>

#include "bind.h"
#include "core/base/slots.h"
#include "core/intervals/grid.h"
#include "core/intervals/lipschitz.h"
#include "core/intervals/monotone.h"
#include "core/intervals/venn.h"

namespace {

// One column for each feature, from a vector that each group holds.
template <typename Part>
std::vector<std::vector<double>> by_feature(
    const std::vector<vouch::Group>& groups, const Part& part) {
  std::vector<std::vector<double>> columns(part(groups.at(0)).size());
  for (const vouch::Group& group : groups) {
    for (std::size_t j = 0; j < columns.size(); ++j) {
      columns[j].push_back(part(group)[j]);
    }
  }
  return columns;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_multiscale(const Rcpp::List& x, SEXP event,
                          const std::vector<double>& lambda, bool euclidean,
                          double delta, int threads, SEXP progress) {
  using vouch::Group;
  const vouch::Smoothness smoothness{lambda, euclidean};
  const vouch::Monitor monitor = bind::monitor(progress);
  std::vector<Group> every = vouch::multiscale_groups(
      bind::columns(x), bind::integers(event), lambda, monitor);
  vouch::set_limits(every, smoothness, delta, monitor);
  const std::vector<Group> groups =
      vouch::useful_groups(every, smoothness, threads, monitor);
  std::vector<vouch::Limits> in_box;
  in_box.reserve(groups.size());
  for (const Group& group : groups) {
    in_box.push_back(vouch::limits_in_box(group, smoothness));
  }
  return Rcpp::List::create(
      Rcpp::Named("multiple") = vouch::least_multiple(
          std::move(every), smoothness, delta, threads, monitor),
      Rcpp::Named("from") =
          by_feature(groups, [](const Group& g) { return g.box.low; }),
      Rcpp::Named("to") =
          by_feature(groups, [](const Group& g) { return g.box.high; }),
      Rcpp::Named("centre") =
          by_feature(groups, [](const Group& g) { return g.centre; }),
      Rcpp::Named("spread") =
          by_feature(groups, [](const Group& g) { return g.spread; }),
      Rcpp::Named("n") = bind::field(groups, &Group::rows),
      Rcpp::Named("events") = bind::field(groups, &Group::events),
      Rcpp::Named("mean") =
          bind::wrap_limits(bind::field(groups, &Group::limits)),
      Rcpp::Named("box") = bind::wrap_limits(in_box));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_envelope(const Rcpp::List& centre,
                                 const Rcpp::List& spread, SEXP height,
                                 const std::vector<double>& lambda,
                                 bool euclidean, const Rcpp::List& x,
                                 double cap, int threads) {
  const vouch::Columns points = bind::columns(x);
  Rcpp::NumericVector bound =
      Rcpp::no_init(static_cast<R_xlen_t>(vouch::row_count(points)));
  vouch::lower_envelope(
      {bind::columns(centre), bind::columns(spread), bind::doubles(height)},
      {lambda, euclidean}, points, cap, bind::output(bound), {}, threads,
      bind::monitor());
  return bound;
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_grid_cells(const Rcpp::List& x, SEXP low, SEXP high,
                                   SEXP cells) {
  const vouch::Columns points = bind::columns(x);
  Rcpp::IntegerVector cell =
      Rcpp::no_init(static_cast<R_xlen_t>(vouch::row_count(points)));
  vouch::grid_cells(points, bind::doubles(low), bind::doubles(high),
                    bind::doubles(cells), bind::output(cell));
  return cell;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_algorithm_one_limits(SEXP k, SEXP n, double total, double cells,
                                    double delta) {
  return bind::wrap_limits(bind::map_counts(k, n, [=](double x, double rows) {
    return vouch::algorithm_one_limits(x, rows, total, cells, delta);
  }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_monotone_band(SEXP x, SEXP event, double delta, int threads) {
  using vouch::Piece;
  const std::vector<Piece> pieces = vouch::monotone_band(
      bind::doubles(x), bind::integers(event), delta, threads, bind::monitor());
  return Rcpp::List::create(
      Rcpp::Named("from") = bind::field(pieces, &Piece::from),
      Rcpp::Named("to") = bind::field(pieces, &Piece::to),
      Rcpp::Named("n") = bind::field(pieces, &Piece::rows),
      Rcpp::Named("events") = bind::field(pieces, &Piece::events),
      Rcpp::Named("estimate") = bind::field(pieces, &Piece::estimate),
      Rcpp::Named("lower") = bind::field(pieces, &Piece::lower),
      Rcpp::Named("upper") = bind::field(pieces, &Piece::upper));
}

// Slots count from 1 here, and a missing value has none.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_slots(SEXP x, SEXP edges) {
  const vouch::View<double> values = bind::doubles(x);
  const vouch::View<double> cuts = bind::doubles(edges);
  Rcpp::IntegerVector result = Rcpp::no_init(Rf_xlength(x));
  const vouch::Span<int> slots = bind::output(result);
  for (std::size_t i = 0; i < values.size(); ++i) {
    slots[i] = std::isnan(values[i])
                   ? NA_INTEGER
                   : static_cast<int>(vouch::slot_of(cuts, values[i]) + 1);
  }
  return result;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_venn_steps(SEXP score, SEXP event, int threads) {
  using vouch::VennStep;
  const std::vector<VennStep> steps = vouch::venn_steps(
      bind::doubles(score), bind::integers(event), threads, bind::monitor());
  return Rcpp::List::create(
      Rcpp::Named("from") = bind::field(steps, &VennStep::from),
      Rcpp::Named("to") = bind::field(steps, &VennStep::to),
      Rcpp::Named("n") = bind::field(steps, &VennStep::rows),
      Rcpp::Named("events") = bind::field(steps, &VennStep::events),
      Rcpp::Named("p0") = bind::field(steps, &VennStep::if_not),
      Rcpp::Named("p1") = bind::field(steps, &VennStep::if_event));
}
