#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "bind.h"
#include "core/base/parallel.h"
#include "core/scores/calibration.h"
#include "core/scores/concordance.h"
#include "core/scores/dealing.h"
#include "core/scores/ranking.h"
#include "core/scores/sets.h"
#include "core/tally/answers.h"
#include "core/tally/units.h"

namespace {

vouch::ScoredRows valued_rows(SEXP cell, SEXP event, SEXP value, SEXP weight) {
  const vouch::ScoredRows rows{bind::integers(event), bind::doubles(value),
                               bind::doubles(weight)};
  const std::size_t n = bind::length(cell);
  vouch::require(rows.event.size() == n && rows.score.size() == n &&
                     (rows.weight.empty() || rows.weight.size() == n),
                 "columns differ in length");
  return rows;
}

// A score is sorted, so unlike a value it may not be NaN.
vouch::ScoredRows scored_rows(SEXP cell, SEXP event, SEXP score, SEXP weight) {
  const vouch::ScoredRows rows = valued_rows(cell, event, score, weight);
  bind::check_scores(rows.score);
  return rows;
}

}  // namespace

// Each cell's statistic, and each row's value. Only a concordance has `time`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_statistic(const std::string& name, SEXP cell, int cells,
                         SEXP event, SEXP score, SEXP weight, int threads,
                         SEXP time = R_NilValue) {
  const std::map<std::string, decltype(&vouch::auc_of)> statistics{
      {"auc", vouch::auc_of},
      {"ks", vouch::ks_of},
      {"concordance", vouch::concordance_of},
      {"slope", vouch::slope_of},
      {"intercept", vouch::intercept_of},
      {"scaled_brier", vouch::scaled_brier_of}};
  const auto statistic = statistics.at(name);
  vouch::ScoredRows rows = scored_rows(cell, event, score, weight);
  rows.time = bind::doubles(time);
  bind::check_scores(rows.time);
  const vouch::CellRows members(bind::integers(cell), bind::count(cells));

  Rcpp::NumericVector values(Rf_xlength(cell));
  const vouch::Span<double> output = bind::output(values);
  std::vector<double> estimates(bind::count(cells));
  vouch::parallel_for(
      estimates.size(), threads,
      [&](std::size_t i) {
        estimates[i] = statistic(rows, members[i], output);
      },
      bind::monitor());
  return Rcpp::List::create(Rcpp::Named("estimate") = estimates,
                            Rcpp::Named("values") = values);
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_delong_errors(SEXP cell, SEXP event, SEXP values,
                                      SEXP weight, SEXP estimate) {
  return vouch::delong_errors(valued_rows(cell, event, values, weight),
                              bind::integers(cell), bind::doubles(estimate));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_deal(SEXP cell, int cells, SEXP event, SEXP score, SEXP rival,
                    SEXP counts, int threads) {
  const vouch::ScoredRows rows = scored_rows(cell, event, score, counts);
  const vouch::View<double> other =
      Rf_isNull(rival) ? vouch::View<double>()
                       : scored_rows(cell, event, rival, counts).score;
  const vouch::CellRows members(bind::integers(cell), bind::count(cells));
  std::vector<vouch::Dealings> each(bind::count(cells));
  vouch::parallel_for(
      each.size(), threads,
      [&](std::size_t i) { each[i] = vouch::deal(rows, other, members[i]); },
      bind::monitor());
  std::vector<int> codes;
  vouch::Dealings all;
  const auto append = [](auto& to, const auto& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  for (std::size_t i = 0; i < each.size(); ++i) {
    codes.insert(codes.end(), each[i].dealing.size(), static_cast<int>(i + 1));
    append(all.dealing, each[i].dealing);
    append(all.share, each[i].share);
    append(all.count, each[i].count);
  }
  return Rcpp::List::create(
      Rcpp::Named("cell") = codes, Rcpp::Named("dealing") = all.dealing,
      Rcpp::Named("num") = all.share, Rcpp::Named("count") = all.count);
}

// Each row's top label, and the score of the label that
// `label` names, or else of the top one.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_label_scores_of(const Rcpp::List& probabilities, SEXP label,
                               bool cumulative) {
  vouch::LabelScores scores(bind::columns(probabilities), cumulative);
  const vouch::View<int> wanted = bind::integers(label);
  const std::size_t rows = scores.rows();
  vouch::require(wanted.empty() || wanted.size() == rows,
                 "columns differ in length");
  std::vector<int> top(rows, vouch::kMissing);
  std::vector<double> score(rows, NA_REAL);
  const vouch::Monitor poll = bind::monitor();
  for (std::size_t row = 0; row < rows; ++row) {
    if (row % 256 == 0) poll(0);
    if (!scores.read(row)) continue;
    top[row] = scores.top();
    const int code = wanted.empty() ? top[row] : wanted[row];
    if (vouch::is_code(code, scores.labels()))
      score[row] = scores.scores()[code - 1];
  }
  return Rcpp::List::create(Rcpp::Named("top") = top,
                            Rcpp::Named("score") = score);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_label_sets(const Rcpp::List& probabilities, bool cumulative,
                          const Rcpp::List& layers, SEXP cutoffs, int regions,
                          bool by_label) {
  const vouch::Sets sets = vouch::label_sets(
      {bind::columns(probabilities), cumulative}, bind::integer_columns(layers),
      {bind::doubles(cutoffs), bind::count(regions), by_label},
      bind::monitor());
  Rcpp::List members(static_cast<R_xlen_t>(sets.members.size()));
  for (R_xlen_t i = 0; i < members.size(); ++i) members[i] = sets.members[i];
  return Rcpp::List::create(Rcpp::Named("code") = sets.code,
                            Rcpp::Named("members") = members);
}

// Each set as its labels, and as text such as {a, b}.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_spell_sets(const Rcpp::List& members,
                          const Rcpp::CharacterVector& labels) {
  std::vector<std::string> spellings;
  for (R_xlen_t j = 0; j < labels.size(); ++j)
    spellings.emplace_back(Rf_translateCharUTF8(STRING_ELT(labels, j)));
  Rcpp::List named(members.size());
  Rcpp::CharacterVector text(members.size());
  for (R_xlen_t i = 0; i < members.size(); ++i) {
    const vouch::View<int> codes = bind::integers(VECTOR_ELT(members, i));
    SEXP own = SET_VECTOR_ELT(
        named, i, Rf_allocVector(STRSXP, static_cast<R_xlen_t>(codes.size())));
    std::string spelt = "{";
    R_xlen_t place = 0;
    for (const int code : codes) {
      vouch::require(vouch::is_code(code, spellings.size()),
                     "a code has no label");
      spelt.append(place > 0 ? ", " : "").append(spellings[code - 1]);
      SET_STRING_ELT(own, place++, STRING_ELT(labels, code - 1));
    }
    SET_STRING_ELT(text, i, Rf_mkCharCE((spelt + "}").c_str(), CE_UTF8));
  }
  return Rcpp::List::create(Rcpp::Named("labels") = named,
                            Rcpp::Named("text") = text);
}
