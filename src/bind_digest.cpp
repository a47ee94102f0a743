#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "bind.h"
#include "core/base/hash.h"
#include "core/tally/aside.h"
#include "core/tally/census.h"
#include "core/tally/digest.h"

namespace {

// Each column is a list of its `values`, and `keys` if those are codes.
std::vector<vouch::DigestColumn> digest_columns(const Rcpp::List& columns) {
  std::vector<vouch::DigestColumn> views(bind::length(columns));
  for (std::size_t j = 0; j < views.size(); ++j) {
    const Rcpp::List column = columns[static_cast<R_xlen_t>(j)];
    SEXP values = column["values"];
    views[j].keys = bind::doubles(column["keys"]);
    if (TYPEOF(values) == STRSXP) {
      views[j].strings = {
          reinterpret_cast<const void* const*>(STRING_PTR_RO(values)),
          bind::length(values)};
    } else if (TYPEOF(values) == REALSXP) {
      views[j].doubles = bind::doubles(values);
    } else {
      views[j].integers = bind::integers(values);
    }
  }
  return views;
}

// The keys of a table's strings. R works them out, and so not in a thread.
class StringKeys {
 public:
  StringKeys(std::vector<vouch::DigestColumn>& columns, SEXP keys_of)
      : columns_(columns), keys_of_(keys_of) {}

  // Learns the strings in `size` rows from each of `starts`.
  void learn(const std::vector<std::size_t>& starts, std::size_t size) {
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      vouch::DigestColumn& column = columns_[j];
      if (column.strings.empty()) continue;
      Known& known = known_[j];
      std::vector<int> fresh;
      for (const std::size_t start : starts) {
        for (std::size_t row = start;
             row < std::min(start + size, column.size()); ++row) {
          const int code =
              known.dictionary.code(vouch::address_of(column.strings[row]));
          if (!vouch::is_code(code, known.keys.size() + fresh.size()))
            fresh.push_back(static_cast<int>(row + 1));
        }
      }
      if (!fresh.empty()) {
        const Rcpp::NumericVector keys =
            keys_of_(static_cast<int>(j + 1), fresh);
        vouch::require(bind::length(keys) == fresh.size(),
                       "a string has no key");
        known.keys.insert(known.keys.end(), keys.begin(), keys.end());
      }
      column.keys = known.keys;
      column.dictionary = &known.dictionary;
    }
  }

 private:
  struct Known {
    vouch::Dictionary dictionary;
    std::vector<double> keys;
  };

  std::vector<vouch::DigestColumn>& columns_;
  Rcpp::Function keys_of_;
  std::map<std::size_t, Known> known_;
};

}  // namespace

// `keys_of` takes the number of a column of text and some rows, and gives the
// keys of their strings.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_census(const Rcpp::List& hashed, SEXP keys_of,
                      const Rcpp::List& alike, SEXP probability,
                      double threshold, int rows, int threads) {
  const std::size_t n = bind::count(rows);
  std::vector<vouch::DigestColumn> columns = digest_columns(hashed);
  StringKeys strings(columns, keys_of);
  // A few rows, spread through the table, hold most of its strings.
  std::vector<std::size_t> some;
  for (std::size_t row = 0; row < n; row += std::max<std::size_t>(n / 512, 16))
    some.push_back(row);
  strings.learn(some, 16);
  vouch::Census census = vouch::take_census(
      columns, {digest_columns(alike), bind::doubles(probability), threshold},
      n, threads);
  strings.learn(census.unread, vouch::kBlock);
  for (const std::size_t start : census.unread) {
    vouch::add_content(columns, start, std::min(vouch::kBlock, n - start),
                       census.content);
  }
  return Rcpp::List::create(
      Rcpp::Named("content") = vouch::shorten(vouch::mix(census.content)),
      Rcpp::Named("first") = census.first, Rcpp::Named("count") = census.count);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_digest_rows(const Rcpp::List& columns, int rows, SEXP sought) {
  const vouch::Digest digest = vouch::digest_rows(
      digest_columns(columns), bind::count(rows), bind::doubles(sought));
  return Rcpp::List::create(Rcpp::Named("content") = digest.content,
                            Rcpp::Named("order") = digest.order,
                            Rcpp::Named("sketch") = digest.sketch,
                            Rcpp::Named("sketch_rows") = digest.sketch_rows,
                            Rcpp::Named("found") = digest.found);
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_set_aside(const Rcpp::List& columns, int rows,
                                  SEXP counts, SEXP unit, int units,
                                  int wanted) {
  return vouch::set_aside(
      vouch::hash_rows(digest_columns(columns), bind::count(rows)),
      bind::doubles(counts), bind::integers(unit), bind::count(units),
      bind::count(wanted));
}

// A key for each string, from its bytes; NA for a missing one.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_text_keys(SEXP text) {
  vouch::require(TYPEOF(text) == STRSXP, "expected text");
  std::vector<double> keys;
  for (R_xlen_t i = 0; i < Rf_xlength(text); ++i) {
    std::uint64_t hash = 1;
    for (const char* byte = CHAR(STRING_ELT(text, i)); *byte != 0; ++byte) {
      hash = vouch::mix(hash + static_cast<unsigned char>(*byte));
    }
    const bool missing = STRING_ELT(text, i) == NA_STRING;
    keys.push_back(missing ? NA_REAL : static_cast<double>(hash >> 12U));
  }
  return keys;
}
