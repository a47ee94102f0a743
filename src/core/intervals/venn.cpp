#include "core/intervals/venn.h"

#include <cstddef>

#include "core/intervals/sorted.h"

namespace vouch {

namespace {

// The isotonic fits of every start and of every end of the sorted rows.
// Adjacent violators may be pooled in any order, so a fit with one row added is
// those two fits and that row, pooled where they meet.
class Hulls {
 public:
  explicit Hulls(const Sorted& rows)
      : rows_(rows), back_(rows.size() + 1), on_(rows.size() + 1) {
    for (std::size_t begin = 0; begin < rows.size();) {
      const std::size_t end = rows.place_from(begin + 1);
      std::size_t start = begin;
      while (start > 0 && !rises(back_[start], start, end))
        start = back_[start];
      back_[end] = static_cast<unsigned>(start);
      on_[end] = static_cast<unsigned>(begin);
      begin = end;
    }
    // Until it is reached, on_[end] holds the start of the tie that ends there.
    std::size_t begin = on_[rows.size()];
    for (std::size_t end = rows.size(); end > 0;) {
      const std::size_t before = on_[begin];
      std::size_t stop = end;
      while (stop < rows.size() && !rises(begin, stop, on_[stop]))
        stop = on_[stop];
      on_[begin] = static_cast<unsigned>(stop);
      end = begin;
      begin = before;
    }
  }

  // The fit on the tie from `begin` to `end`, with one more row of this label.
  double with_row(std::size_t begin, std::size_t end, double label) const {
    while (true) {
      const double hits = rows_.events(begin, end) + label;
      const auto size = static_cast<double>(end - begin + 1);
      if (begin > 0 && excess(back_[begin], begin, hits, size) > 0) {
        begin = back_[begin];
      } else if (end < rows_.size() && excess(end, on_[end], hits, size) < 0) {
        end = on_[end];
      } else {
        return hits / size;
      }
    }
  }

 private:
  // Has the sign of a block's rate less hits / size.
  double excess(std::size_t begin, std::size_t end, double hits,
                double size) const {
    return rows_.events(begin, end) * size -
           hits * static_cast<double>(end - begin);
  }

  bool rises(std::size_t begin, std::size_t middle, std::size_t end) const {
    return excess(begin, middle, rows_.events(middle, end),
                  static_cast<double>(end - middle)) < 0;
  }

  const Sorted& rows_;
  // The start of the last block of the rows before a place, and the end of the
  // first block of the rows from it on.
  std::vector<unsigned> back_;
  std::vector<unsigned> on_;
};

}  // namespace

std::vector<VennStep> venn_steps(View<double> score, View<int> event,
                                 int threads, const Monitor& monitor) {
  require(score.size() == event.size(), "columns differ in length");
  const Sorted rows(score, event, threads, monitor);
  const Hulls hulls(rows);
  std::vector<VennStep> steps;
  for (std::size_t begin = 0, end = 0; begin < rows.size(); begin = end) {
    if (begin % 4096 == 0) monitor(0);
    end = rows.place_from(begin + 1);
    const VennStep step{rows.value(begin),
                        rows.value(begin),
                        static_cast<double>(end - begin),
                        rows.events(begin, end),
                        hulls.with_row(begin, end, 0),
                        hulls.with_row(begin, end, 1)};
    if (steps.empty() || steps.back().if_not != step.if_not ||
        steps.back().if_event != step.if_event) {
      steps.push_back(step);
      continue;
    }
    steps.back().to = step.to;
    steps.back().rows += step.rows;
    steps.back().events += step.events;
  }
  return steps;
}

}  // namespace vouch
