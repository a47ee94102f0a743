#include "core/search/table.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace vouch {

namespace {

using Histogram = std::array<Tally, kBins>;

Tally total_of(const Histogram& histogram) {
  Tally all;
  for (const Tally& tally : histogram) all += tally;
  return all;
}

void grow(Option& run, const Histogram& histogram, unsigned bin) {
  run.condition.bins |= bit(bin);
  run.tally += histogram[bin];
}

// Those that hold every row.
void drop_idle(std::vector<Option>& options, const Histogram& histogram) {
  const double all = total_of(histogram).rows * (1 - 1e-12);
  const auto idle = [=](const Option& option) {
    return option.tally.rows >= all;
  };
  options.erase(std::remove_if(options.begin(), options.end(), idle),
                options.end());
}

// Each run of bins from the start of `order`, but for the whole of it. An empty
// bin at the end of a run would repeat the one before.
void add_runs(const Histogram& histogram, const std::vector<unsigned>& order,
              Option run, std::vector<Option>& options) {
  for (const unsigned bin : order) {
    grow(run, histogram, bin);
    if (histogram[bin].rows > 0) options.push_back(run);
  }
}

// Rates are shrunk, so that a category of a few rows does not come first.
void sort_by_rate(const Histogram& histogram, std::vector<unsigned>& order) {
  constexpr double kPriorRows = 10;
  const Tally all = total_of(histogram);
  const auto rate = [&](unsigned bin) {
    return (histogram[bin].errors + kPriorRows * all.errors / all.rows) /
           (histogram[bin].rows + kPriorRows);
  };
  std::stable_sort(order.begin(), order.end(),
                   [&](unsigned a, unsigned b) { return rate(a) < rate(b); });
}

}  // namespace

Table::Table(std::vector<Feature> features, View<double> wrong,
             View<double> expected, View<double> weight)
    : features_(std::move(features)) {
  require(expected.size() == wrong.size() &&
              (weight.empty() || weight.size() == wrong.size()),
          "columns differ in length");
  for (std::size_t i = 0; i < wrong.size(); ++i) {
    const double mass = weight.empty() ? 1 : weight[i];
    rows_.push_back({static_cast<float>(mass),
                     static_cast<float>(mass * wrong[i]),
                     static_cast<float>(mass * expected[i])});
  }
  for (const Feature& feature : features_) {
    const View<std::uint8_t>& bin = feature.bin;
    require(bin.size() == wrong.size() && !bin.empty() &&
                feature.size + (feature.ordered ? 0 : 1) <= kMissingBin &&
                *std::max_element(bin.begin(), bin.end()) < kBins,
            "a feature is not binned");
    has_missing_.push_back(std::count(bin.begin(), bin.end(), kMissingBin) > 0);
  }
}

bool Table::meets(const Rule& rule, unsigned row) const {
  return std::all_of(rule.begin(), rule.end(), [&](const Condition& condition) {
    return ((condition.bins >> features_[condition.feature].bin[row]) & 1U) !=
           0;
  });
}

Table::Rows Table::rows_in(const Rule& rule,
                           const std::vector<Rule>& holes) const {
  Rows rows(rows_.size());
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
  for (const Rule& hole : holes) {
    const auto inside = [&](unsigned row) { return meets(hole, row); };
    rows.erase(std::remove_if(rows.begin(), rows.end(), inside), rows.end());
  }
  return rows;
}

Tally Table::tally(const Rows& rows) const {
  Tally tally;
  for (const unsigned row : rows) {
    tally += {rows_[row].weight, rows_[row].errors, rows_[row].expected};
  }
  return tally;
}

Histogram Table::histogram(const Rows& rows, std::size_t feature) const {
  const View<std::uint8_t> bin = features_[feature].bin;
  Histogram bins{};
  for (const unsigned row : rows) {
    bins[bin[row]] +=
        {rows_[row].weight, rows_[row].errors, rows_[row].expected};
  }
  return bins;
}

std::vector<Option> Table::slices(const Rows& rows, std::size_t index,
                                  double share) const {
  constexpr double kStandardErrors = 3;
  const Feature& feature = features_[index];
  const Histogram bins = histogram(rows, index);
  const double least = share * total_of(bins).rows;
  std::vector<Option> found;
  const auto keep = [&](const Option& slice) {
    if (slice.tally.rows >= least && least > 0) found.push_back(slice);
  };
  // A level that holds the share in the population may fall short of it here.
  const double doubt = kStandardErrors * std::sqrt(least * (1 - share));
  const auto keep_level = [&](unsigned bin) {
    if (bins[bin].rows >= std::max(least - doubt, least / 2) && least > 0) {
      found.push_back({{index, bit(bin)}, bins[bin]});
    }
  };
  keep_level(kMissingBin);
  Option low{{index, 0}, {}};
  Option high = low;
  for (unsigned bin = 0; bin < feature.size; ++bin) {
    keep_level(bin);
    if (low.tally.rows < least) grow(low, bins, bin);
    if (high.tally.rows < least) grow(high, bins, feature.size - 1 - bin);
  }
  if (feature.ordered) keep(low);
  if (feature.ordered) keep(high);
  drop_idle(found, bins);
  return found;
}

std::vector<Option> Table::options(const Rows& rows, std::size_t index) const {
  if (rows.empty()) return {};
  const Feature& feature = features_[index];
  const Histogram bins = histogram(rows, index);
  const Option missing{{index, bit(kMissingBin)}, bins[kMissingBin]};
  const bool missing_apart = feature.ordered && missing.tally.rows > 0;
  std::vector<unsigned> order(feature.size);
  std::iota(order.begin(), order.end(), 0);
  if (!feature.ordered) {
    if (has_missing_[index]) order.push_back(kMissingBin);
    sort_by_rate(bins, order);
  }
  std::vector<Option> options;
  if (missing_apart) options.push_back(missing);
  for (int side = 0; side < 2; ++side) {
    add_runs(bins, order, {{index, 0}, {}}, options);
    if (missing_apart) add_runs(bins, order, missing, options);
    std::reverse(order.begin(), order.end());
  }
  drop_idle(options, bins);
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
