#include "core/scores/censoring.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <deque>
#include <numeric>

#include "core/base/bisect.h"
#include "core/base/prefetch.h"

namespace vouch {
namespace {

// A time at which a cell starts, or its curve of censoring falls. The rows of
// that time have the places from `begin` to `end`.
struct Step {
  unsigned begin;
  unsigned end;
  double hazard;
  // The mean value of the cell's later rows.
  double mean;
};

// The steps come from the latest time back, as do the sums, so the last of a
// cell's are exactly 0.
std::deque<Step> steps_of(const FollowedRows& rows, View<double> values) {
  std::deque<Step> steps;
  // The masses and the values of the rows of this time, and of later ones.
  double censored = 0;
  double now = 0;
  double now_values = 0;
  double later = 0;
  double later_values = 0;
  auto end = static_cast<unsigned>(rows.places());
  for (unsigned place = end; place-- > 0;) {
    if (!values.empty() && place >= kAhead)
      prefetch(&values[rows.at(place - kAhead)]);
    const std::size_t row = rows.at(place);
    const double mass = rows.mass_of(row);
    censored += mass * static_cast<int>(!rows.is_known(place));
    now += mass;
    if (!values.empty()) now_values += mass * values[row];
    if (rows.is_tied(place)) continue;
    const bool starts = rows.starts_cell(place);
    if (starts || censored > 0) {
      steps.push_back({place, end,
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

// Gives `use` each place in turn, and the step that it is at or after.
template <typename Use>
void each_place(const FollowedRows& rows, const std::deque<Step>& steps,
                const double* written, const Use& use) {
  auto next = steps.rbegin();
  const Step* step = nullptr;
  for (std::size_t place = 0; place < rows.places(); ++place) {
    if (place + kAhead < rows.places())
      prefetch(written + rows.at(place + kAhead));
    if (next != steps.rend() && next->begin == place) step = &*next++;
    if (step != nullptr) use(place, *step);
  }
}

}  // namespace

FollowedRows::FollowedRows(const FollowUp& rows, std::size_t values)
    : FollowUp(rows) {
  const std::size_t n = cell.size();
  require(by_time.size() == n && time.size() == n && known.size() == n &&
              values == n && (mass.empty() || mass.size() == n),
          "columns differ in length");
  const std::size_t cells = std::accumulate(
      cell.begin(), cell.end(), 0, [](int a, int b) { return std::max(a, b); });
  std::vector<std::size_t> start(cells + 1);
  for (const int code : cell) {
    if (is_code(code, cells)) ++start[code];
  }
  std::partial_sum(start.begin(), start.end(), start.begin());
  order_.resize(start.back());
  marks_.resize(start.back());
  std::vector<std::size_t> next = start;
  std::vector<double> latest(cells, -kInfinity);
  for (std::size_t i = 0; i < n; ++i) {
    if (i + kAhead < n && is_code(by_time[i + kAhead], n)) {
      const int ahead = by_time[i + kAhead] - 1;
      prefetch(&cell[ahead]);
      prefetch(&time[ahead]);
      prefetch(&known[ahead]);
    }
    require(is_code(by_time[i], n), "a sorted row does not exist");
    const auto row = static_cast<unsigned>(by_time[i] - 1);
    if (!is_code(cell[row], cells)) continue;
    const auto own = static_cast<std::size_t>(cell[row] - 1);
    const std::size_t place = next[own]++;
    require(place < start[own + 1], "a row is sorted twice");
    const bool starts = place == start[own];
    const bool tied = !starts && time[row] - latest[own] <= tie;
    latest[own] = time[row];
    order_[place] = row;
    marks_[place] = kKnown * static_cast<unsigned>(known[row] != 0) +
                    kTied * static_cast<unsigned>(tied) +
                    kStarts * static_cast<unsigned>(starts);
  }
}

void censoring_weights(const FollowedRows& rows, Span<double> weights) {
  double followed = 1;
  // The weights of the rows at the last step, and of those after it.
  double at_step = 1;
  double after = 1;
  const auto weigh = [&](std::size_t place, const Step& step) {
    if (place == step.begin) {
      const bool starts = rows.starts_cell(place);
      at_step = starts ? 1 : after;
      followed = (starts ? 1 : followed) * (1 - step.hazard);
      after = followed > 0 ? 1 / followed : 0;
    }
    weights[rows.at(place)] = (place < step.end ? at_step : after) *
                              static_cast<int>(rows.is_known(place));
  };
  each_place(rows, steps_of(rows, {}), weights.begin(), weigh);
}

// A censored row is given the mean of those that went on, and each row that
// could have been censored pays its share of that.
void allow_for_censoring(const FollowedRows& rows, Span<double> values) {
  double before = 0;
  double owed = 0;
  const auto allow = [&](std::size_t place, const Step& step) {
    const double share = step.mean * step.hazard;
    if (place == step.begin) {
      before = rows.starts_cell(place) ? 0 : owed;
      owed = before + share;
    }
    values[rows.at(place)] +=
        place >= step.end
            ? -owed
            : (rows.is_known(place) ? 0 : step.mean - share) - before;
  };
  each_place(rows, steps_of(rows, {values.begin(), values.size()}),
             values.begin(), allow);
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
