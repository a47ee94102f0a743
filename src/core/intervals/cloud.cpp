#include "core/intervals/cloud.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/bisect.h"

namespace vouch {

Cloud::Cloud(const Columns& x, View<int> tags) : axes_(x.size()) {
  const std::size_t n = row_count(x);
  require(tags.size() == n, "tags and points differ in length");
  tags_.reserve(n);
  for (std::vector<double>& axis : axes_) axis.reserve(n);
  for (std::size_t i = 0; i < n; ++i) {
    const auto missing = [=](View<double> axis) { return std::isnan(axis[i]); };
    if (std::any_of(x.begin(), x.end(), missing)) continue;
    tags_.push_back(tags[i]);
    for (std::size_t j = 0; j < x.size(); ++j) axes_[j].push_back(x[j][i]);
  }
}

Box Cloud::box(Range range) const {
  Box box;
  for (const std::vector<double>& axis : axes_) {
    double low = kInfinity;
    double high = -kInfinity;
    for (std::size_t i = range.begin; i < range.end; ++i) {
      low = std::min(low, axis[i]);
      high = std::max(high, axis[i]);
    }
    box.low.push_back(low);
    box.high.push_back(high);
  }
  return box;
}

std::size_t Cloud::cut(Range range, const Box& box, View<double> scale,
                       double fraction) {
  std::size_t longest = 0;
  double length = 0;
  for (std::size_t j = 0; j < axes_.size(); ++j) {
    const double side = scale[j % scale.size()] * (box.high[j] - box.low[j]);
    if (side > length) {
      longest = j;
      length = side;
    }
  }
  if (length == 0) return range.end;
  const double low = box.low[longest];
  const double high = box.high[longest];
  const double edge = std::clamp(low * (1 - fraction) + high * fraction, low,
                                 std::nextafter(high, low));
  // Each column makes the same swaps, the cut one last, and without branches.
  const double* const key = axes_[longest].data();
  const auto partition = [&](auto& values) {
    std::size_t middle = range.begin;
    for (std::size_t i = range.begin; i < range.end; ++i) {
      const std::size_t below = key[i] <= edge ? 1 : 0;
      std::swap(values[i], values[middle]);
      middle += below;
    }
    return middle;
  };
  partition(tags_);
  for (std::size_t j = 0; j < axes_.size(); ++j) {
    if (j != longest) partition(axes_[j]);
  }
  return partition(axes_[longest]);
}

}  // namespace vouch
