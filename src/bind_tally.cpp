#include <algorithm>
#include <vector>

#include "bind.h"
#include "core/tally/answers.h"
#include "core/tally/dictionary.h"
#include "core/tally/outcomes.h"
#include "core/tally/units.h"

namespace {

Rcpp::List listed_units(vouch::View<int> cell, std::size_t cells,
                        const vouch::RowValues& values) {
  const vouch::Listing listing = vouch::plan_listing(cell, cells, values);
  const auto size = static_cast<R_xlen_t>(listing.starts.back());
  Rcpp::IntegerVector codes = Rcpp::no_init(size);
  Rcpp::NumericVector num = Rcpp::no_init(size);
  Rcpp::NumericVector den = Rcpp::no_init(listing.has_den ? size : 0);
  Rcpp::NumericVector count = Rcpp::no_init(listing.has_count ? size : 0);
  vouch::list_units(cell, values, listing, bind::output(num), bind::output(den),
                    bind::output(count));
  for (std::size_t j = 0; j < cells; ++j) {
    std::fill(codes.begin() + listing.starts[j],
              codes.begin() + listing.starts[j + 1], static_cast<int>(j + 1));
  }
  return Rcpp::List::create(
      Rcpp::Named("cell") = codes, Rcpp::Named("num") = num,
      Rcpp::Named("den") = den, Rcpp::Named("count") = count,
      Rcpp::Named("n") = listing.rows, Rcpp::Named("total") = listing.total);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_encode(SEXP x, bool with_codes = true) {
  Rcpp::IntegerVector codes = Rcpp::no_init(with_codes ? Rf_xlength(x) : 0);
  std::vector<int> first;
  if (TYPEOF(x) == STRSXP) {
    // R keeps one copy of each string, so its address is its key.
    const vouch::View<SEXP> strings(STRING_PTR_RO(x), bind::length(x));
    first = vouch::encode(strings, bind::output(codes));
  } else if (TYPEOF(x) == REALSXP) {
    first = vouch::encode(bind::doubles(x), bind::output(codes));
  } else {
    first = vouch::encode_integers(bind::integers(x), bind::output(codes));
  }
  return Rcpp::List::create(Rcpp::Named("codes") = codes,
                            Rcpp::Named("first") = first);
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_tally_patterns(SEXP region, int regions,
                                       const Rcpp::List& flags, SEXP counts) {
  return vouch::tally_patterns(bind::integers(region), bind::count(regions),
                               bind::integer_columns(flags),
                               bind::doubles(counts));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_tally_units(SEXP cell, int cells, const Rcpp::List& values,
                           SEXP cluster, int clusters, double cap,
                           double step) {
  const vouch::RowValues rows = bind::row_values(values);
  vouch::require(rows.covers(bind::length(cell)), "columns differ in length");
  if (Rf_isNull(cluster) && step == 0 &&
      vouch::are_mostly_distinct(rows, bind::length(cell))) {
    return listed_units(bind::integers(cell), bind::count(cells), rows);
  }
  vouch::UnitTally tally =
      step > 0 ? vouch::pool_units(bind::integers(cell), bind::count(cells),
                                   rows, step)
               : vouch::tally_units(
                     bind::integers(cell), bind::count(cells), rows,
                     {bind::integers(cluster), bind::count(clusters), cap});
  return Rcpp::List::create(Rcpp::Named("cell") = bind::hand_over(tally.cell),
                            Rcpp::Named("num") = bind::hand_over(tally.num),
                            Rcpp::Named("den") = bind::hand_over(tally.den),
                            Rcpp::Named("count") = bind::hand_over(tally.count),
                            Rcpp::Named("n") = tally.rows,
                            Rcpp::Named("total") = tally.total);
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_tally_codes(SEXP codes, int size, SEXP counts) {
  return vouch::tally_codes(bind::integers(codes), bind::count(size),
                            bind::doubles(counts));
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_range(SEXP x) {
  const auto [least, most] = vouch::range_of(bind::doubles(x));
  return {least, most};
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_label_scores(SEXP scores, double threshold, double highest,
                            int event, int threads) {
  Rcpp::IntegerVector labels = Rcpp::no_init(Rf_xlength(scores));
  const bool in_range =
      vouch::label_scores(bind::doubles(scores), threshold, highest, event,
                          bind::output(labels), threads);
  return Rcpp::List::create(Rcpp::Named("labels") = labels,
                            Rcpp::Named("in_range") = in_range);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_answer_rows(SEXP region, SEXP region_status, SEXP predicted,
                           int labels, SEXP confidence, SEXP cutoff,
                           int threads) {
  Rcpp::IntegerVector label = Rcpp::no_init(Rf_xlength(region));
  Rcpp::IntegerVector set = Rcpp::no_init(Rf_xlength(region));
  Rcpp::IntegerVector status = Rcpp::no_init(Rf_xlength(region));
  vouch::answer_rows(
      bind::integers(region), bind::integers(region_status),
      bind::integers(predicted), labels, bind::doubles(confidence),
      bind::doubles(cutoff),
      {bind::output(label), bind::output(set), bind::output(status)}, threads);
  return Rcpp::List::create(Rcpp::Named("label") = label,
                            Rcpp::Named("set") = set,
                            Rcpp::Named("status") = status);
}

// Gives map[codes] in the memory of `codes`, which must come from cpp_encode()
// and have no other use.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_recode(Rcpp::IntegerVector codes, SEXP map) {
  vouch::recode(bind::output(codes), bind::integers(map));
  return codes;
}

// A condition is a layer of one region, which a false or missing row is not in.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_holding_codes(SEXP holds) {
  const vouch::View<int> flags = bind::integers(holds);
  Rcpp::IntegerVector codes = Rcpp::no_init(Rf_xlength(holds));
  std::transform(flags.begin(), flags.end(), codes.begin(),
                 [](int flag) { return flag == 1 ? 1 : vouch::kMissing; });
  return codes;
}

// The places, from 1, of the strings that are not plain ASCII.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_beyond_ascii(SEXP text) {
  std::vector<int> places;
  for (R_xlen_t i = 0; TYPEOF(text) == STRSXP && i < Rf_xlength(text); ++i) {
    SEXP string = STRING_ELT(text, i);
    const auto is_wide = [](unsigned char byte) { return byte > 127; };
    if (std::any_of(CHAR(string), CHAR(string) + Rf_length(string), is_wide))
      places.push_back(static_cast<int>(i + 1));
  }
  return places;
}
