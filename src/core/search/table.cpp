#include "core/search/table.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace vouch {

namespace {

using Histogram = std::array<Tally, kBins>;

// Each run of bins from the start of `order`, but for the whole of it. An empty
// bin at the end of a run would repeat the one before.
void add_runs(const Histogram& histogram, const std::vector<unsigned>& order,
              Option run, std::vector<Option>& options) {
  for (const unsigned bin : order) {
    run.condition.bins |= bit(bin);
    run.tally += histogram[bin];
    if (histogram[bin].rows > 0) options.push_back(run);
  }
}

// Rates are shrunk, so that a category of a few rows does not come first.
void sort_by_rate(const Histogram& histogram, std::vector<unsigned>& order) {
  constexpr double kPriorRows = 10;
  Tally all;
  for (const Tally& tally : histogram) all += tally;
  const auto rate = [&](unsigned bin) {
    return (histogram[bin].errors + kPriorRows * all.errors / all.rows) /
           (histogram[bin].rows + kPriorRows);
  };
  std::stable_sort(order.begin(), order.end(),
                   [&](unsigned a, unsigned b) { return rate(a) < rate(b); });
}

}  // namespace

Table::Table(std::vector<Feature> features, View<int> wrong,
             View<double> expected)
    : features_(std::move(features)), wrong_(wrong), expected_(expected) {
  require(expected.size() == wrong.size(), "columns differ in length");
  for (const Feature& feature : features_) {
    const View<std::uint8_t>& bin = feature.bin;
    require(bin.size() == wrong.size() && !bin.empty() &&
                feature.size + (feature.ordered ? 0 : 1) <= kMissingBin &&
                *std::max_element(bin.begin(), bin.end()) < kBins,
            "a feature is not binned");
    has_missing_.push_back(std::count(bin.begin(), bin.end(), kMissingBin) > 0);
  }
}

Table::Rows Table::rows_in(const Rule& rule) const {
  Rows rows(wrong_.size());
  std::iota(rows.begin(), rows.end(), 0);
  for (const Condition& condition : rule) {
    const View<std::uint8_t> bin = features_[condition.feature].bin;
    std::size_t kept = 0;
    for (const unsigned row : rows) {
      rows[kept] = row;
      kept += (condition.bins >> bin[row]) & 1U;
    }
    rows.resize(kept);
  }
  return rows;
}

Tally Table::tally(const Rows& rows) const {
  Tally tally;
  for (const unsigned row : rows) {
    tally += {1, static_cast<double>(wrong_[row]), expected_[row]};
  }
  return tally;
}

std::vector<Option> Table::options(const Rows& rows, std::size_t index) const {
  if (rows.empty()) return {};
  const Feature& feature = features_[index];
  Histogram histogram{};
  for (const unsigned row : rows) {
    histogram[feature.bin[row]] +=
        {1, static_cast<double>(wrong_[row]), expected_[row]};
  }
  const Option missing{{index, bit(kMissingBin)}, histogram[kMissingBin]};
  const bool missing_apart = feature.ordered && missing.tally.rows > 0;
  std::vector<unsigned> order(feature.size);
  std::iota(order.begin(), order.end(), 0);
  if (!feature.ordered) {
    if (has_missing_[index]) order.push_back(kMissingBin);
    sort_by_rate(histogram, order);
  }
  std::vector<Option> options;
  if (missing_apart) options.push_back(missing);
  for (int side = 0; side < 2; ++side) {
    add_runs(histogram, order, {{index, 0}, {}}, options);
    if (missing_apart) add_runs(histogram, order, missing, options);
    std::reverse(order.begin(), order.end());
  }
  const auto idle = [&](const Option& option) {
    return option.tally.rows == static_cast<double>(rows.size());
  };
  options.erase(std::remove_if(options.begin(), options.end(), idle),
                options.end());
  return options;
}

std::vector<Condition> Table::opposites(const Condition& condition) const {
  const std::size_t index = condition.feature;
  const Mask rest = (bit(features_[index].size) - 1) & ~condition.bins;
  const Mask missing =
      has_missing_[index] ? bit(kMissingBin) & ~condition.bins : 0;
  std::vector<Condition> found;
  if (rest != 0) found.push_back({index, rest});
  if (missing != 0) found.push_back({index, rest | missing});
  return found;
}

double Table::freedom(const Rule& rule) const {
  double sum = 0;
  for (const Condition& condition : rule) {
    const Feature& feature = features_[condition.feature];
    // Neighbouring thresholds choose nearly the same rows, so few of them
    // count.
    sum += std::log(static_cast<double>(features_.size())) +
           (feature.ordered ? std::log(std::min(feature.size, 8U))
                            : std::log(2.0) * feature.size);
  }
  return sum;
}

}  // namespace vouch
