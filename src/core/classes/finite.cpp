// Each feature holds one hypothesis's label codes, and a hypothesis is {index}.

#include <algorithm>
#include <cmath>

#include "core/classes/hypothesis_class.h"

namespace vouch {

namespace {

template <typename Code>
double differences(View<double> a, View<Code> b) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < a.size(); ++i) count += a[i] != b[i] ? 1 : 0;
  return static_cast<double>(count);
}

class NearFinite : public NearBest {
 public:
  NearFinite(const Sample& labelled, double allowance) {
    for (std::size_t j = 0; j < labelled.x.size(); ++j) {
      if (differences(labelled.x[j], labelled.y) <= allowance) {
        members_.push_back(j);
      }
    }
  }

  std::vector<bool> contested(const Sample& rows, Work& work) const override {
    std::vector<bool> open(rows.y.size());
    for (const std::size_t j : members_) {
      work.poll();
      for (std::size_t i = 0; i < open.size(); ++i) {
        if (rows.x[j][i] != rows.y[i]) open[i] = true;
      }
    }
    return open;
  }

  double radius(const Sample& rows, Work& work) const override {
    double most = 0;
    for (const std::size_t j : members_) {
      work.poll();
      most = std::max(most, differences(rows.x[j], rows.y));
    }
    return most;
  }

  double diameter(const Sample& rows, Work& work) const override {
    const auto size = static_cast<double>(members_.size());
    if (!work.spend(size * size * static_cast<double>(rows.y.size()))) {
      return NearBest::diameter(rows, work);
    }
    double most = 0;
    for (std::size_t a = 0; a < members_.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        work.poll();
        most = std::max(most,
                        differences(rows.x[members_[a]], rows.x[members_[b]]));
      }
    }
    return most;
  }

 private:
  std::vector<std::size_t> members_;
};

class Finite : public HypothesisClass {
 public:
  explicit Finite(std::size_t size) : size_(static_cast<double>(size)) {}

  Capacity capacity() const override {
    return {[size = size_](double /*n*/) { return std::log(size); }, true};
  }

  Hypothesis fit(const Sample& labelled,
                 const Monitor& /*monitor*/) const override {
    std::vector<double> errors;
    for (const View<double>& column : labelled.x) {
      errors.push_back(differences(column, labelled.y));
    }
    const auto best = std::min_element(errors.begin(), errors.end());
    return {static_cast<double>(best - errors.begin() + 1)};
  }

  std::vector<int> predict(const Hypothesis& index,
                           const Columns& x) const override {
    require(index.size() == 1, "a member is one index");
    std::vector<int> labels;
    for (const double code : x[feature_index(index[0], x)]) {
      labels.push_back(std::isnan(code) ? 0 : static_cast<int>(code));
    }
    return labels;
  }

  std::unique_ptr<NearBest> near_best(const Sample& labelled,
                                      const Hypothesis& /*fitted*/,
                                      double allowance,
                                      Work& /*work*/) const override {
    return std::make_unique<NearFinite>(labelled, allowance);
  }

 private:
  double size_;
};

}  // namespace

ClassPointer make_finite(std::size_t hypotheses) {
  return std::make_unique<Finite>(hypotheses);
}

}  // namespace vouch
