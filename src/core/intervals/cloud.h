#ifndef VOUCH_CORE_INTERVALS_CLOUD_H
#define VOUCH_CORE_INTERVALS_CLOUD_H

#include <cstddef>
#include <vector>

#include "core/base/view.h"

namespace vouch {

struct Range {
  std::size_t begin;
  std::size_t end;
  std::size_t size() const { return end - begin; }
};

struct Box {
  std::vector<double> low;
  std::vector<double> high;
};

// A copy of some points, each with a tag, that can be cut into nested boxes.
class Cloud {
 public:
  // Points with a missing coordinate are left out.
  Cloud(const Columns& x, View<int> tags);

  Range all() const { return {0, tags_.size()}; }
  double at(std::size_t point, std::size_t axis) const {
    return axes_[axis][point];
  }
  int tag(std::size_t point) const { return tags_[point]; }

  Box box(Range range) const;

  // Cuts the box's longest side, as `scale` weighs them, at a fraction of its
  // length. Returns where the second part begins: the end, if all sides are 0.
  // Ties stay together, and the parts do not depend on the points' order.
  std::size_t cut(Range range, const Box& box, View<double> scale,
                  double fraction);

 private:
  std::vector<std::vector<double>> axes_;
  std::vector<int> tags_;
};

}  // namespace vouch

#endif
