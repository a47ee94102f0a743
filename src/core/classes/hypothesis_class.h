#ifndef VOUCH_CORE_CLASSES_HYPOTHESIS_CLASS_H
#define VOUCH_CORE_CLASSES_HYPOTHESIS_CLASS_H

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "core/base/monitor.h"
#include "core/base/view.h"
#include "core/base/work.h"
#include "core/bounds/uniform.h"

// A class is one file that implements these two interfaces, and a line in
// make_class().

namespace vouch {

// Label codes. A finite class may have more.
constexpr int kNegative = 1;
constexpr int kPositive = 2;

using Hypothesis = std::vector<double>;

// Rows with their true labels, or with those of the fitted hypothesis.
struct Sample {
  Columns x;
  View<int> y;
};

// The hypotheses that err on at most an allowance of the labelled rows. Every
// answer is exact or too large, never too small.
class NearBest {
 public:
  virtual ~NearBest() = default;

  // For each row, could a member give it another label than the one it has?
  virtual std::vector<bool> contested(const Sample& rows, Work& work) const = 0;

  // The most rows on which one member differs from their labels.
  virtual double radius(const Sample& rows, Work& /*work*/) const {
    return static_cast<double>(rows.y.size());
  }

  // The most rows on which two members differ from each other.
  virtual double diameter(const Sample& rows, Work& work) const {
    const double twice = 2 * radius(rows, work);
    const auto all = static_cast<double>(rows.y.size());
    return twice < all ? twice : all;
  }
};

class HypothesisClass {
 public:
  virtual ~HypothesisClass() = default;

  virtual Capacity capacity() const = 0;
  virtual Hypothesis fit(const Sample& labelled,
                         const Monitor& monitor) const = 0;
  virtual std::vector<int> predict(const Hypothesis& hypothesis,
                                   const Columns& x) const = 0;
  virtual std::unique_ptr<NearBest> near_best(const Sample& labelled,
                                              const Hypothesis& fitted,
                                              double allowance,
                                              Work& work) const = 0;
};

using ClassPointer = std::unique_ptr<HypothesisClass>;

ClassPointer make_stumps(std::size_t features, bool rising, bool falling);
ClassPointer make_intervals();
ClassPointer make_finite(std::size_t hypotheses);
ClassPointer make_halfspaces(std::size_t features);

inline ClassPointer make_class(const std::string& name, std::size_t features) {
  if (name == "stumps") return make_stumps(features, true, true);
  if (name == "increasing") return make_stumps(features, true, false);
  if (name == "decreasing") return make_stumps(features, false, true);
  if (name == "intervals") return make_intervals();
  if (name == "finite") return make_finite(features);
  require(name == "halfspaces", "unknown hypothesis class");
  return make_halfspaces(features);
}

// A feature's index as a saved hypothesis holds it, counted from 1.
inline std::size_t feature_index(double saved, const Columns& x) {
  require(saved >= 1 && saved <= static_cast<double>(x.size()),
          "the hypothesis names no feature");
  return static_cast<std::size_t>(saved) - 1;
}

}  // namespace vouch

#endif
