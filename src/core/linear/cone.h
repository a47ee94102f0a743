#ifndef VOUCH_CORE_LINEAR_CONE_H
#define VOUCH_CORE_LINEAR_CONE_H

#include <cstddef>
#include <vector>

#include "core/base/work.h"

namespace vouch {

// The non-negative combinations of some unit vectors.
class Cone {
 public:
  explicit Cone(std::size_t dimension) : dimension_(dimension) {}

  void add(const std::vector<double>& generator) {
    values_.insert(values_.end(), generator.begin(), generator.end());
  }
  std::size_t size() const { return values_.size() / dimension_; }

  // Generators whose own cone holds the unit vector `target`, with room to
  // spare for rounding. Only those with a positive `stock` are used, or all if
  // it is empty. An empty answer proves nothing.
  std::vector<std::size_t> witness(const std::vector<double>& target,
                                   const std::vector<double>& stock,
                                   Work& work) const;

 private:
  std::size_t dimension_;
  std::vector<double> values_;
};

}  // namespace vouch

#endif
