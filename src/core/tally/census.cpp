#include "core/tally/census.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "core/base/hash.h"
#include "core/base/parallel.h"

namespace vouch {
namespace {

constexpr std::size_t kMostKinds = 50000;

// Gives `use` a function of a row, for each word that tells rows apart.
template <typename Use>
void each_word(const Likeness& likeness, const Use& use) {
  for (const DigestColumn& column : likeness.columns) {
    if (!column.doubles.empty()) {
      use([&](std::size_t i) { return bits_of(column.doubles[i]); });
    } else if (!column.strings.empty()) {
      use([&](std::size_t i) { return address_of(column.strings[i]); });
    } else {
      use([&](std::size_t i) {
        return static_cast<std::uint64_t>(column.integers[i]);
      });
    }
  }
  if (likeness.probability.empty()) return;
  // A value that is no probability has a word that none has.
  use([&](std::size_t i) {
    const double x = likeness.probability[i];
    const auto bit = [](bool holds) {
      return static_cast<std::uint64_t>(holds);
    };
    return bit(x >= 0) + bit(x > 0) + bit(x > likeness.threshold) +
           bit(x >= 1) + 4 * bit(x > 1);
  });
}

// The kinds of row that one thread has met.
class Kinds {
 public:
  explicit Kinds(const Likeness& likeness) : likeness_(likeness) {}

  // Each row stands for `times`. Returns false where a census must be given up.
  bool add(std::size_t start, std::size_t size, double times = 1) {
    const std::size_t end = start + size;
    std::uint64_t differences = 0;
    for (std::size_t row = start; row < end; row += 4) {
      Four four(row, end - 1);
      each_word(likeness_, [&](const auto& word) { four.fold(word); });
      const std::array<std::size_t, 4> kind = {find(four, 0), find(four, 1),
                                               find(four, 2), find(four, 3)};
      // Two kinds could share a hash, so a row is set against its kind's words.
      const std::uint64_t* kept = words_.data();
      const std::size_t width = width_;
      each_word(likeness_, [&](const auto& word) {
        differences |= (word(four.rows[0]) ^ kept[kind[0] * width]) |
                       (word(four.rows[1]) ^ kept[kind[1] * width]) |
                       (word(four.rows[2]) ^ kept[kind[2] * width]) |
                       (word(four.rows[3]) ^ kept[kind[3] * width]);
        ++kept;
      });
      double* counts = count.data();
      counts[kind[0]] += times;
      if (row + 1 < end) counts[kind[1]] += times;
      if (row + 2 < end) counts[kind[2]] += times;
      if (row + 3 < end) counts[kind[3]] += times;
    }
    return differences == 0 && sound_ && first.size() <= kMostKinds;
  }

  std::vector<int> first;
  std::vector<double> count;

 private:
  std::size_t find(const Four& four, std::size_t i) {
    const int code = dictionary_.known(four.hashes[i]);
    return code != 0 ? static_cast<std::size_t>(code - 1)
                     : begin_kind(four.rows[i], four.hashes[i]);
  }

  std::size_t begin_kind(std::size_t row, std::uint64_t hash) {
    dictionary_.code(hash);
    first.push_back(static_cast<int>(row + 1));
    count.push_back(0);
    each_word(likeness_,
              [&](const auto& word) { words_.push_back(word(row)); });
    width_ = words_.size() / first.size();
    const View<double> x = likeness_.probability;
    sound_ = sound_ && (x.empty() || (x[row] >= 0 && x[row] <= 1));
    return first.size() - 1;
  }

  const Likeness& likeness_;
  Dictionary dictionary_;
  // The words of each kind in turn, so many to each.
  std::vector<std::uint64_t> words_;
  std::size_t width_ = 0;
  bool sound_ = true;
};

}  // namespace

// Each thread takes one run of the rows, so that the kinds come in their order.
Census take_census(const std::vector<DigestColumn>& hashed,
                   const Likeness& likeness, std::size_t rows, int threads) {
  check_lengths(hashed, rows);
  check_lengths(likeness.columns, rows);
  require(likeness.probability.empty() || likeness.probability.size() == rows,
          "columns differ in length");
  const std::size_t blocks = (rows + kBlock - 1) / kBlock;
  const std::size_t runs =
      std::clamp(blocks / 32, std::size_t{1},
                 static_cast<std::size_t>(std::max(threads, 1)));
  std::vector<Census> parts(runs);
  std::vector<Kinds> kinds(runs, Kinds(likeness));
  std::atomic<bool> counting{!likeness.columns.empty() ||
                             !likeness.probability.empty()};
  const auto read_run = [&](std::size_t run) {
    for (std::size_t block = blocks * run / runs;
         block < blocks * (run + 1) / runs; ++block) {
      const std::size_t start = block * kBlock;
      const std::size_t size = std::min(kBlock, rows - start);
      if (!add_content(hashed, start, size, parts[run].content))
        parts[run].unread.push_back(start);
      if (counting && !kinds[run].add(start, size)) counting = false;
    }
  };
  parallel_for(runs, threads, read_run, [](double) {});
  Census census = parts[0];
  for (std::size_t run = 1; run < runs; ++run) {
    census.content += parts[run].content;
    census.unread.insert(census.unread.end(), parts[run].unread.begin(),
                         parts[run].unread.end());
    for (std::size_t k = 0; counting && k < kinds[run].first.size(); ++k) {
      counting = kinds[0].add(static_cast<std::size_t>(kinds[run].first[k] - 1),
                              1, kinds[run].count[k]);
    }
  }
  if (counting) {
    census.first = kinds[0].first;
    census.count = kinds[0].count;
  }
  return census;
}

}  // namespace vouch
