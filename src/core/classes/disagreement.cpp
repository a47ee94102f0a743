#include "core/classes/disagreement.h"

namespace vouch {

namespace {

// A copy of some rows, labelled by the fitted hypothesis.
class Subset {
 public:
  Subset(const HypothesisClass& hypotheses, const Hypothesis& fitted,
         const Columns& x, const std::vector<unsigned>& rows)
      : values_(x.size(), std::vector<double>(rows.size())) {
    for (std::size_t j = 0; j < x.size(); ++j) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        values_[j][i] = x[j][rows[i]];
      }
    }
    labels_ = hypotheses.predict(fitted, columns());
  }

  Sample sample() const { return {columns(), labels_}; }

 private:
  Columns columns() const { return {values_.begin(), values_.end()}; }

  std::vector<std::vector<double>> values_;
  std::vector<int> labels_;
};

}  // namespace

std::vector<double> disagreement_by_region(const HypothesisClass& hypotheses,
                                           const Hypothesis& fitted,
                                           const NearBest& near,
                                           const Columns& x, View<int> region,
                                           std::size_t regions, bool pairwise,
                                           Work& work) {
  require(row_count(x) == region.size(), "regions and rows differ in length");
  std::vector<std::vector<unsigned>> members(regions);
  for (unsigned i = 0; i < region.size(); ++i) {
    if (is_code(region[i], regions)) members[region[i] - 1].push_back(i);
  }
  std::vector<double> differing(regions);
  for (std::size_t r = 0; r < regions; ++r) {
    work.start_part(r, regions);
    const std::vector<bool> open = near.contested(
        Subset(hypotheses, fitted, x, members[r]).sample(), work);
    // All members agree on the other rows, so those add to no count.
    std::vector<unsigned> contested;
    for (std::size_t i = 0; i < open.size(); ++i) {
      if (open[i]) contested.push_back(members[r][i]);
    }
    if (contested.empty()) continue;
    const Subset rows(hypotheses, fitted, x, contested);
    differing[r] = pairwise ? near.diameter(rows.sample(), work)
                            : near.radius(rows.sample(), work);
  }
  return differing;
}

}  // namespace vouch
