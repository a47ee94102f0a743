#include "core/intervals/envelope.h"

#include <algorithm>
#include <numeric>

#include "core/base/parallel.h"
#include "core/intervals/cloud.h"

namespace vouch {

namespace {

using Candidates = std::vector<int>;

double square(double x) { return x * x; }

// Cuts the points into ever smaller boxes, and drops in each the anchors that
// cannot give the least bound anywhere in it. Rounding is monotone, so the
// result is that of trying every anchor, to the last bit.
class Descent {
 public:
  Descent(const Anchors& anchors, const Smoothness& smoothness, Cloud& cloud,
          bool spread, double cap, Span<double> bound, Span<int> source)
      : smoothness_(smoothness),
        cloud_(cloud),
        d_(anchors.centre.size()),
        spread_(spread),
        cap_(cap),
        bound_(bound),
        source_(source) {
    for (std::size_t g = 0; g < anchors.height.size(); ++g) {
      packed_.push_back(anchors.height[g]);
      for (std::size_t j = 0; j < d_; ++j) {
        packed_.push_back(anchors.centre[j][g]);
        packed_.push_back(square(anchors.spread[j][g]));
      }
    }
  }

  // Stops at boxes of `most` points, or when few anchors are left, to `visit`.
  template <typename Visit>
  void descend(Range range, const Candidates& wider, std::size_t most,
               int depth, const Visit& visit) const {
    const Box box = cloud_.box(range);
    const Candidates near = filter(wider, box);
    const bool small = range.size() <= most || near.size() <= 3 || depth > 200;
    const std::size_t middle =
        small ? range.end : cloud_.cut(range, box, smoothness_.lambda, 0.5);
    if (middle == range.end) return visit(range, near);
    descend({range.begin, middle}, near, most, depth + 1, visit);
    descend({middle, range.end}, near, most, depth + 1, visit);
  }

  void evaluate(Range range, const Candidates& near) const {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      double least = cap_;
      int best = -1;
      for (const int g : near) {
        const double value = reach(g, [&](std::size_t j, double centre) {
          return square(cloud_.at(i, j) - centre) +
                 (spread_ ? square(cloud_.at(i, d_ + j)) : 0);
        });
        best = value < least ? g : best;
        least = std::min(least, value);
      }
      bound_[cloud_.tag(i)] = least;
      if (!source_.empty()) source_[cloud_.tag(i)] = best;
    }
  }

 private:
  template <typename Squared>
  double reach(int g, const Squared& squared) const {
    const double* const anchor = &packed_[g * (2 * d_ + 1)];
    return anchor[0] + smoothness_.slack([&](std::size_t j) {
      return squared(j, anchor[2 * j + 1]) + anchor[2 * j + 2];
    });
  }

  Candidates filter(const Candidates& wider, const Box& box) const {
    const auto farthest = [&](std::size_t j, double centre) {
      return square(std::max(centre - box.low[j], box.high[j] - centre)) +
             (spread_ ? square(box.high[d_ + j]) : 0);
    };
    const auto nearest = [&](std::size_t j, double centre) {
      const double gap = std::max(box.low[j] - centre, centre - box.high[j]);
      return square(std::max(gap, 0.0)) +
             (spread_ ? square(box.low[d_ + j]) : 0);
    };
    double sure = cap_;
    for (const int g : wider) sure = std::min(sure, reach(g, farthest));
    Candidates near;
    near.reserve(wider.size());
    for (const int g : wider) {
      if (reach(g, nearest) <= sure) near.push_back(g);
    }
    return near;
  }

  const Smoothness& smoothness_;
  Cloud& cloud_;
  std::size_t d_;
  bool spread_;
  double cap_;
  Span<double> bound_;
  Span<int> source_;
  std::vector<double> packed_;
};

Cloud numbered(const Columns& points) {
  std::vector<int> rows(row_count(points));
  std::iota(rows.begin(), rows.end(), 0);
  return {points, rows};
}

}  // namespace

void lower_envelope(const Anchors& anchors, const Smoothness& smoothness,
                    const Columns& points, double cap, Span<double> bound,
                    Span<int> source, int threads, const Monitor& monitor) {
  const std::size_t d = smoothness.lambda.size();
  const std::size_t count = anchors.height.size();
  require(anchors.centre.size() == d && anchors.spread.size() == d &&
              row_count(anchors.centre) == count &&
              row_count(anchors.spread) == count &&
              (points.size() == d || points.size() == 2 * d) &&
              row_count(points) == bound.size(),
          "groups and features do not match");
  std::fill(bound.begin(), bound.end(), cap);
  Cloud cloud = numbered(points);
  const Descent descent(anchors, smoothness, cloud, points.size() > d, cap,
                        bound, source);
  Candidates every(count);
  std::iota(every.begin(), every.end(), 0);
  // Tasks are kept short, since an interrupt waits for one to end.
  constexpr std::size_t kTask = 4096;
  std::vector<std::pair<Range, Candidates>> boxes;
  descent.descend(cloud.all(), every, kTask, 0,
                  [&](Range range, const Candidates& near) {
                    monitor(0);
                    boxes.emplace_back(range, near);
                  });
  parallel_for(
      boxes.size(), threads,
      [&](std::size_t i) {
        descent.descend(boxes[i].first, boxes[i].second, 24, 0,
                        [&](Range range, const Candidates& near) {
                          descent.evaluate(range, near);
                        });
      },
      monitor);
}

}  // namespace vouch
