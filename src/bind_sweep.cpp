#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

#include "bind.h"
#include "core/base/bisect.h"
#include "core/scores/sweep.h"

namespace {

vouch::Sweep sweep_of(const Rcpp::List& sweep) {
  return {bind::doubles(sweep["score"]), bind::doubles(sweep["mass"]),
          bind::integers(sweep["size"])};
}

R_xlen_t total(const std::vector<int>& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), R_xlen_t{0});
}

}  // namespace

// With a `grid`, the scores are binned and not sorted.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sweep(SEXP cell, int cells, const Rcpp::List& flags, SEXP score,
                     SEXP mass, SEXP grid, int threads) {
  const vouch::SweptRows rows{bind::integers(cell), bind::count(cells),
                              bind::integer_columns(flags),
                              bind::doubles(score), bind::doubles(mass)};
  const std::size_t n = rows.cell.size();
  vouch::require(rows.flags.size() <= 16, "there are too many flags");
  bool alike =
      rows.score.size() == n && (rows.mass.empty() || rows.mass.size() == n);
  for (const vouch::View<int>& flag : rows.flags) alike &= flag.size() == n;
  vouch::require(alike, "columns differ in length");
  bind::check_scores(rows.score);
  const bool binned = !Rf_isNull(grid);
  const std::vector<int> size =
      binned ? std::vector<int>(rows.groups(), Rf_length(grid) + 1)
             : vouch::group_sizes(rows);
  Rcpp::NumericVector scores = Rcpp::no_init(total(size));
  Rcpp::NumericVector masses(binned || !Rf_isNull(mass) ? total(size) : 0);
  const vouch::SweepOf<double> sweep{bind::output(scores), bind::output(masses),
                                     size};
  if (binned) {
    vouch::bin_groups(rows, bind::doubles(grid), sweep);
  } else {
    vouch::sort_groups(rows, sweep, threads, bind::monitor());
  }
  return Rcpp::List::create(Rcpp::Named("score") = scores,
                            Rcpp::Named("mass") = masses,
                            Rcpp::Named("size") = size);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_count_sides(const Rcpp::List& sweep, int patterns,
                                    SEXP threshold) {
  Rcpp::NumericVector counts =
      Rcpp::no_init(2 * Rf_xlength(threshold) * patterns);
  vouch::count_sides(sweep_of(sweep), bind::count(patterns),
                     bind::doubles(threshold), bind::output(counts));
  return counts;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_distinct_scores(const Rcpp::List& sweep, int patterns) {
  const std::vector<int> size =
      vouch::distinct_scores(sweep_of(sweep), bind::count(patterns), {});
  Rcpp::NumericVector scores = Rcpp::no_init(total(size));
  vouch::distinct_scores(sweep_of(sweep), bind::count(patterns),
                         bind::output(scores));
  return Rcpp::List::create(Rcpp::Named("score") = scores,
                            Rcpp::Named("size") = size);
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_cells_up_to(SEXP cell, SEXP score, SEXP threshold) {
  Rcpp::IntegerVector kept = Rcpp::no_init(Rf_xlength(cell));
  vouch::cells_up_to(bind::integers(cell), bind::doubles(score),
                     bind::doubles(threshold), bind::output(kept));
  return kept;
}

// Of the scores whose rows are `among` those wanted: the highest below a limit,
// the largest in size, and whether they are all whole numbers.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_scores_below(SEXP score, SEXP among, double limit) {
  const vouch::View<double> scores = bind::doubles(score);
  const vouch::Numbers wanted = bind::numbers(among);
  vouch::require(wanted.covers(scores.size()), "columns differ in length");
  double before = -vouch::kInfinity;
  double largest = 0;
  bool whole = true;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (wanted[i] == 0) continue;
    if (scores[i] < limit) before = std::max(before, scores[i]);
    largest = std::max(largest, std::abs(scores[i]));
    whole = whole && scores[i] == std::floor(scores[i]);
  }
  return Rcpp::List::create(Rcpp::Named("before") = before,
                            Rcpp::Named("largest") = largest,
                            Rcpp::Named("whole") = whole);
}
