#include "core/scores/censoring.h"

#include <algorithm>
#include <cstddef>
#include <deque>

namespace vouch {

namespace {

// A time at which a cell starts, or its curve of censoring falls. The rows of
// that time have the places from `begin` to `end` in the order.
struct Step {
  unsigned begin;
  unsigned end;
  bool starts_cell;
  double hazard;
  // The mean value of the cell's later rows.
  double mean;
};

// Sums run from the latest time back, so the last of a cell's are exactly 0.
std::deque<Step> steps_of(const FollowedRows& rows, View<double> values) {
  std::deque<Step> steps;
  // The masses and the values of the rows of this time, and of later ones.
  double censored = 0;
  double now = 0;
  double now_values = 0;
  double later = 0;
  double later_values = 0;
  auto end = static_cast<unsigned>(rows.order.size());
  for (unsigned place = end; place-- > 0;) {
    const std::size_t row = rows.at(place);
    const double mass = rows.mass_of(row);
    if (rows.known[row] == 0) censored += mass;
    now += mass;
    if (!values.empty()) now_values += mass * values[row];
    if (rows.is_tied(place)) continue;
    const bool starts = rows.starts_cell(place);
    if (starts || censored > 0) {
      steps.push_front({place, end, starts,
                        censored > 0 ? censored / (censored + later) : 0,
                        later > 0 ? later_values / later : 0});
    }
    later = starts ? 0 : later + now;
    later_values = starts ? 0 : later_values + now_values;
    censored = now = now_values = 0;
    end = place;
  }
  return steps;
}

// The place at which the step after this one begins.
std::size_t next_place(const FollowedRows& rows, const std::deque<Step>& steps,
                       std::size_t step) {
  return step + 1 < steps.size() ? steps[step + 1].begin : rows.order.size();
}

}  // namespace

void check_followed(const FollowedRows& rows, std::size_t values) {
  const std::size_t n = rows.cell.size();
  require(rows.time.size() == n && rows.known.size() == n && values == n &&
              (rows.mass.empty() || rows.mass.size() == n),
          "columns differ in length");
  for (const int row : rows.order)
    require(is_code(row, n), "a sorted row does not exist");
}

void censoring_weights(const FollowedRows& rows, Span<double> weights) {
  check_followed(rows, weights.size());
  const std::deque<Step> steps = steps_of(rows, {});
  double followed = 1;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    const double before = step.starts_cell ? 1 : followed;
    followed = before * (1 - step.hazard);
    const std::size_t next = next_place(rows, steps, i);
    for (std::size_t place = step.begin; place < next; ++place) {
      const std::size_t row = rows.at(place);
      const double chance = place < step.end ? before : followed;
      if (rows.known[row] != 0 && chance > 0) weights[row] = 1 / chance;
    }
  }
}

void allow_for_censoring(const FollowedRows& rows, View<double> weighted,
                         Span<double> values) {
  check_followed(rows, weighted.size());
  std::copy(weighted.begin(), weighted.end(), values.begin());
  const std::deque<Step> steps = steps_of(rows, weighted);
  double owed = 0;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    if (step.starts_cell) owed = 0;
    // A censored row is given the mean of those that went on, and each row that
    // could have been censored pays its share of that.
    const double share = step.mean * step.hazard;
    for (std::size_t place = step.begin; place < step.end; ++place) {
      const std::size_t row = rows.at(place);
      values[row] += (rows.known[row] == 0 ? step.mean - share : 0) - owed;
    }
    owed += share;
    const std::size_t next = next_place(rows, steps, i);
    for (std::size_t place = step.end; place < next; ++place)
      values[rows.at(place)] -= owed;
  }
}

}  // namespace vouch
