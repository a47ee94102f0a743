#ifndef VOUCH_BIND_H
#define VOUCH_BIND_H

#include <Rcpp/Lightest>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "core/base/monitor.h"
#include "core/base/view.h"
#include "core/bounds/binomial.h"
#include "core/tally/answers.h"
#include "core/tally/units.h"

namespace bind {

inline std::size_t length(SEXP x) {
  return static_cast<std::size_t>(Rf_xlength(x));
}

// These views borrow R's memory, so they never coerce. NULL is an empty view.
inline vouch::View<double> doubles(SEXP x) {
  if (Rf_isNull(x)) return {};
  vouch::require(TYPEOF(x) == REALSXP, "expected a double vector");
  return {REAL_RO(x), length(x)};
}

inline vouch::View<int> integers(SEXP x) {
  if (Rf_isNull(x)) return {};
  if (TYPEOF(x) == LGLSXP) return {LOGICAL_RO(x), length(x)};
  vouch::require(TYPEOF(x) == INTSXP, "expected an integer vector");
  return {INTEGER_RO(x), length(x)};
}

inline vouch::Columns columns(const Rcpp::List& list) {
  vouch::Columns views;
  for (R_xlen_t i = 0; i < list.size(); ++i) {
    views.push_back(doubles(VECTOR_ELT(list, i)));
  }
  return views;
}

inline std::vector<vouch::View<int>> integer_columns(const Rcpp::List& list) {
  std::vector<vouch::View<int>> views;
  for (R_xlen_t i = 0; i < list.size(); ++i) {
    views.push_back(integers(VECTOR_ELT(list, i)));
  }
  return views;
}

// NaN has no place in an order, and a sort or a run of ties would not end.
inline void check_scores(vouch::View<double> scores) {
  vouch::require(std::none_of(scores.begin(), scores.end(),
                              [](double x) { return std::isnan(x); }),
                 "a score is missing");
}

inline vouch::Numbers numbers(SEXP x) {
  if (TYPEOF(x) == REALSXP) return vouch::Numbers(doubles(x));
  // An overflow leaves NA, which would be summed as a large negative number.
  const vouch::View<int> values = integers(x);
  vouch::require(TYPEOF(x) == LGLSXP || std::count(values.begin(), values.end(),
                                                   vouch::kMissing) == 0,
                 "a value is missing");
  return vouch::Numbers(values);
}

inline vouch::RowValues row_values(const Rcpp::List& values) {
  return {numbers(values["num"]), numbers(values["den"]),
          numbers(values["among"]), numbers(values["weight"]),
          numbers(values["count"])};
}

inline std::size_t count(int value) {
  vouch::require(value >= 0, "a size is negative or missing");
  return static_cast<std::size_t>(value);
}

inline vouch::Span<int> output(Rcpp::IntegerVector& x) {
  return {x.begin(), length(x)};
}

inline vouch::Span<double> output(Rcpp::NumericVector& x) {
  return {x.begin(), length(x)};
}

// Frees a long vector as soon as R has its copy.
template <typename Value>
Rcpp::RObject hand_over(std::vector<Value>& values) {
  return Rcpp::wrap(std::exchange(values, {}));
}

// Polls for Ctrl-C, and tells an R function (or NULL) the share that is done.
inline vouch::Monitor monitor(SEXP progress = R_NilValue) {
  using Clock = std::chrono::steady_clock;
  return [progress, last = Clock::now()](double share) mutable {
    if (Clock::now() - last < std::chrono::milliseconds(50)) return;
    last = Clock::now();
    Rcpp::checkUserInterrupt();
    if (!Rf_isNull(progress)) Rcpp::Function{progress}(share);
  };
}

// Applies a function of (k, n) to each pair of counts.
template <typename Function>
auto map_counts(SEXP k, SEXP n, const Function& function) {
  const vouch::View<double> events = doubles(k);
  const vouch::View<double> rows = doubles(n);
  vouch::require(events.size() == rows.size(), "counts differ in length");
  const vouch::Monitor poll = monitor();
  std::vector<decltype(function(0.0, 0.0))> results(rows.size());
  // Many small regions have the same few counts.
  constexpr double kSmall = 64;
  std::vector<std::size_t> seen(rows.size() > 1000 ? 64 * 64 : 0, rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    vouch::require(events[i] >= 0 && events[i] <= rows[i], "impossible counts");
    if (!seen.empty() && rows[i] < kSmall) {
      std::size_t& twin =
          seen[static_cast<std::size_t>(rows[i] * kSmall + events[i]) %
               seen.size()];
      if (twin < i && events[twin] == events[i] && rows[twin] == rows[i]) {
        results[i] = results[twin];
        continue;
      }
      twin = i;
    }
    poll(0);
    results[i] = function(events[i], rows[i]);
  }
  return results;
}

// One member of each record, as a column.
template <typename Record, typename Value>
std::vector<Value> field(const std::vector<Record>& records,
                         Value Record::*member) {
  std::vector<Value> values;
  values.reserve(records.size());
  for (const Record& record : records) values.push_back(record.*member);
  return values;
}

inline Rcpp::List wrap_limits(const std::vector<vouch::Limits>& limits) {
  return Rcpp::List::create(
      Rcpp::Named("lower") = field(limits, &vouch::Limits::lower),
      Rcpp::Named("upper") = field(limits, &vouch::Limits::upper));
}

}  // namespace bind

#endif
