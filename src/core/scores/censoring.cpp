#include "core/scores/censoring.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <deque>
#include <numeric>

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
}

std::vector<int> order_in_cells(View<int> by_time, View<int> cell) {
  std::size_t cells = 0;
  for (const int code : cell)
    cells = std::max<std::size_t>(cells, std::max(code, 0));
  std::vector<std::size_t> next(cells + 1);
  for (const int code : cell) {
    if (is_code(code, cells)) ++next[code];
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<int> order(next.back());
  require(by_time.size() == cell.size(), "columns differ in length");
  for (const int row : by_time) {
    require(is_code(row, cell.size()), "a sorted row does not exist");
    if (is_code(cell[row - 1], cells))
      order.at(next[cell[row - 1] - 1]++) = row;
  }
  return order;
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

void allow_for_censoring(const FollowedRows& rows, Span<double> values) {
  check_followed(rows, values.size());
  const std::deque<Step> steps =
      steps_of(rows, {values.begin(), values.size()});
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

std::vector<bool> void_regions(const FollowedRows& rows, View<double> weights,
                               View<int> region, std::size_t regions) {
  std::vector<double> mass(regions);
  std::vector<double> stood_for(regions);
  for (std::size_t i = 0; i < region.size(); ++i) {
    if (!is_code(region[i], regions) || rows.cell[i] < 1) continue;
    mass[region[i] - 1] += rows.mass_of(i);
    stood_for[region[i] - 1] += weights[i] * rows.mass_of(i);
  }
  std::vector<bool> is_void(regions);
  for (std::size_t j = 0; j < regions; ++j)
    is_void[j] = stood_for[j] < mass[j] * (1 - 1e-10);
  return is_void;
}

CensoredRegions censored_ratio(const FollowedRows& rows, View<int> region,
                               std::size_t regions, const RowValues& values,
                               bool weighed, Span<double> num,
                               Span<double> den) {
  const std::size_t n = region.size();
  require(values.covers(n) && rows.cell.size() == n,
          "columns differ in length");
  // The weights stand where the numerators will.
  censoring_weights(rows, num);
  CensoredRegions found{void_regions(rows, {num.begin(), n}, region, regions),
                        std::vector<double>(regions, 1),
                        std::vector<double>(regions),
                        std::vector<double>(regions)};
  std::vector<double> estimate(regions);
  std::vector<double> below(regions);
  for (std::size_t i = 0; i < n; ++i) {
    if (!is_code(region[i], regions)) continue;
    const auto j = static_cast<std::size_t>(region[i] - 1);
    const double among = values.among[i];
    const double own = values.num[i];
    const double weight = num[i] * among;
    num[i] = weight * own;
    den[i] = values.den[i] * (weighed ? weight : among);
    estimate[j] += num[i] * rows.mass_of(i);
    below[j] += den[i] * rows.mass_of(i);
    found.heaviest[j] = std::max(found.heaviest[j], weight);
    found.rows[j] += among * values.count[i];
    found.total[j] += among * (own * rows.known[i]) * values.count[i];
  }
  for (std::size_t j = 0; j < regions; ++j) {
    estimate[j] /= below[j];
    if (!weighed || !std::isfinite(estimate[j])) estimate[j] = 0;
  }
  // The curve's influence falls on what a row adds beyond the estimate.
  const auto add_expected = [&](double sign) {
    for (std::size_t i = 0; i < n; ++i) {
      if (is_code(region[i], regions))
        num[i] += sign * den[i] * estimate[region[i] - 1];
    }
  };
  add_expected(-1);
  allow_for_censoring(rows, num);
  add_expected(1);
  return found;
}

}  // namespace vouch
