#include "core/tally/digest.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/bisect.h"
#include "core/base/hash.h"
#include "core/tally/answers.h"

namespace vouch {

namespace {

constexpr std::size_t kSketch = 16;
constexpr std::uint64_t kMissingKey = 0x7FF8000000000000ULL;

std::uint64_t key_of(double x) {
  return std::isnan(x) ? kMissingKey : bits_of(x + 0.0);
}

// Gives `use` each row and its hash. A whole number hashes alike as an integer
// and as a double. Returns false if a string was not in its dictionary.
template <typename Use>
bool hash_each(const std::vector<DigestColumn>& columns, std::size_t start,
               std::size_t end, const Use& use) {
  bool known = true;
  for (std::size_t row = start; row < end; row += 4) {
    Four four(row, end - 1);
    for (const DigestColumn& column : columns) {
      const auto coded = [&](int code) {
        return is_code(code, column.keys.size()) ? key_of(column.keys[code - 1])
                                                 : kMissingKey;
      };
      if (!column.doubles.empty()) {
        four.fold([&](std::size_t i) { return key_of(column.doubles[i]); });
      } else if (!column.strings.empty()) {
        four.fold([&](std::size_t i) {
          const int code =
              column.dictionary->known(address_of(column.strings[i]));
          known &= code != 0;
          return coded(code);
        });
      } else if (!column.keys.empty()) {
        four.fold([&](std::size_t i) { return coded(column.integers[i]); });
      } else {
        four.fold([&](std::size_t i) {
          const int x = column.integers[i];
          return x == kMissing ? kMissingKey : bits_of(x);
        });
      }
    }
    use(row, mix(four.hashes[0]));
    if (row + 1 < end) use(row + 1, mix(four.hashes[1]));
    if (row + 2 < end) use(row + 2, mix(four.hashes[2]));
    if (row + 3 < end) use(row + 3, mix(four.hashes[3]));
  }
  return known;
}

// Returns the most that a hash may now be, to enter.
double add_to_sketch(std::map<double, double>& sketch, double hash) {
  ++sketch[hash];
  if (sketch.size() > kSketch) sketch.erase(std::prev(sketch.end()));
  if (sketch.size() < kSketch) return kInfinity;
  return sketch.rbegin()->first;
}

}  // namespace

void check_lengths(const std::vector<DigestColumn>& columns, std::size_t rows) {
  for (const DigestColumn& column : columns)
    require(column.size() == rows, "columns differ in length");
}

double shorten(std::uint64_t hash) {
  return static_cast<double>(static_cast<std::int64_t>(hash >> 12U));
}

bool add_content(const std::vector<DigestColumn>& columns, std::size_t start,
                 std::size_t size, std::uint64_t& content) {
  std::uint64_t sum = 0;
  const bool known =
      hash_each(columns, start, start + size,
                [&](std::size_t, std::uint64_t hash) { sum += hash; });
  if (known) content += sum;
  return known;
}

std::vector<std::uint64_t> hash_rows(const std::vector<DigestColumn>& columns,
                                     std::size_t rows) {
  check_lengths(columns, rows);
  std::vector<std::uint64_t> all(rows);
  hash_each(columns, 0, rows,
            [&](std::size_t row, std::uint64_t hash) { all[row] = hash; });
  return all;
}

Digest digest_rows(const std::vector<DigestColumn>& columns, std::size_t rows,
                   View<double> sought) {
  check_lengths(columns, rows);
  Digest digest{0, 0, {}, {}, std::vector<double>(sought.size())};
  std::map<double, double> sketch;
  std::uint64_t content = 0;
  std::uint64_t order = 0;
  double entry = kInfinity;
  const double last_sought = sought.empty() ? -1 : sought[sought.size() - 1];
  hash_each(columns, 0, rows, [&](std::size_t, std::uint64_t hash) {
    content += hash;
    order += content;
    const double key = shorten(hash);
    if (key <= entry) entry = add_to_sketch(sketch, key);
    if (key > last_sought) return;
    const double* at = std::lower_bound(sought.begin(), sought.end(), key);
    if (*at == key) ++digest.found[at - sought.begin()];
  });
  digest.content = shorten(mix(content));
  digest.order = shorten(mix(order));
  for (const auto& [key, count] : sketch) {
    digest.sketch.push_back(key);
    digest.sketch_rows.push_back(count);
  }
  return digest;
}

}  // namespace vouch
