#include "core/tally/digest.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <map>

#include "core/base/bisect.h"
#include "core/base/hash.h"
#include "core/base/parallel.h"
#include "core/tally/answers.h"

namespace vouch {

namespace {

constexpr std::size_t kSketch = 16;
constexpr std::size_t kBlock = 1024;
constexpr std::uint64_t kMissingKey = 0x7FF8000000000000ULL;
using Block = std::array<std::uint64_t, kBlock>;

void fold(std::uint64_t& hash, std::uint64_t key) {
  hash = (hash ^ key ^ (key >> 32U)) * 0x9E3779B97F4A7C15ULL + 1;
}

std::uint64_t key_of(double x) {
  return std::isnan(x) ? kMissingKey : bits_of(x + 0.0);
}

// A whole number hashes alike as an integer and as a double.
void add_column(const DigestColumn& column, std::size_t start, std::size_t size,
                Block& hashes) {
  if (!column.doubles.empty()) {
    const double* values = column.doubles.begin() + start;
    for (std::size_t i = 0; i < size; ++i) fold(hashes[i], key_of(values[i]));
    return;
  }
  const int* values = column.integers.begin() + start;
  const View<double> keys = column.keys;
  if (keys.empty()) {
    for (std::size_t i = 0; i < size; ++i) {
      fold(hashes[i], values[i] == kMissing ? kMissingKey : bits_of(values[i]));
    }
    return;
  }
  for (std::size_t i = 0; i < size; ++i) {
    const int x = values[i];
    fold(hashes[i],
         is_code(x, keys.size()) ? key_of(keys[x - 1]) : kMissingKey);
  }
}

void check_lengths(const std::vector<DigestColumn>& columns, std::size_t rows) {
  for (const DigestColumn& column : columns) {
    require(column.doubles.size() + column.integers.size() == rows,
            "columns differ in length");
  }
}

double shorten(std::uint64_t hash) {
  return static_cast<double>(static_cast<std::int64_t>(hash >> 12U));
}

// Returns the most that a hash may now be, to enter.
double add_to_sketch(std::map<double, double>& sketch, double hash) {
  ++sketch[hash];
  if (sketch.size() > kSketch) sketch.erase(std::prev(sketch.end()));
  if (sketch.size() < kSketch) return kInfinity;
  return sketch.rbegin()->first;
}

}  // namespace

double content_of(const std::vector<DigestColumn>& columns, std::size_t rows,
                  int threads) {
  check_lengths(columns, rows);
  std::atomic<std::uint64_t> content{0};
  constexpr std::size_t kTask = 32 * kBlock;
  const auto add = [&](std::size_t task) {
    std::uint64_t sum = 0;
    const std::size_t end = std::min(rows, (task + 1) * kTask);
    for (std::size_t start = task * kTask; start < end; start += kBlock) {
      const std::size_t size = std::min(kBlock, end - start);
      Block hashes{};
      for (const DigestColumn& column : columns)
        add_column(column, start, size, hashes);
      for (std::size_t i = 0; i < size; ++i) sum += mix(hashes[i]);
    }
    content += sum;
  };
  parallel_for((rows + kTask - 1) / kTask, threads, add, [](double) {});
  return shorten(mix(content));
}

std::vector<std::uint64_t> hash_rows(const std::vector<DigestColumn>& columns,
                                     std::size_t rows) {
  check_lengths(columns, rows);
  std::vector<std::uint64_t> all(rows);
  for (std::size_t start = 0; start < rows; start += kBlock) {
    const std::size_t size = std::min(kBlock, rows - start);
    Block hashes{};
    for (const DigestColumn& column : columns)
      add_column(column, start, size, hashes);
    for (std::size_t i = 0; i < size; ++i) all[start + i] = mix(hashes[i]);
  }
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
  for (std::size_t start = 0; start < rows; start += kBlock) {
    const std::size_t size = std::min(kBlock, rows - start);
    Block hashes{};
    for (const DigestColumn& column : columns)
      add_column(column, start, size, hashes);
    for (std::size_t i = 0; i < size; ++i) {
      const std::uint64_t hash = mix(hashes[i]);
      content += hash;
      order += content;
      const double key = shorten(hash);
      if (key <= entry) entry = add_to_sketch(sketch, key);
      if (key > last_sought) continue;
      const double* at = std::lower_bound(sought.begin(), sought.end(), key);
      if (*at == key) ++digest.found[at - sought.begin()];
    }
  }
  digest.content = shorten(mix(content));
  digest.order = shorten(mix(order));
  for (const auto& [key, count] : sketch) {
    digest.sketch.push_back(key);
    digest.sketch_rows.push_back(count);
  }
  return digest;
}

}  // namespace vouch
