#include "core/scores/censoring.h"

#include <cstddef>

namespace vouch {

namespace {

// The rows of one cell that share a time: places in the order, and masses.
struct Moment {
  std::size_t begin;
  std::size_t end;
  bool starts_cell;
  double censored;
  // The mass of the cell's later rows, and the sum of their values.
  double later;
  double later_values;
};

std::size_t row_at(const FollowedRows& rows, std::size_t place) {
  return static_cast<std::size_t>(rows.order[place] - 1);
}

// Sums run from the latest time back, so the last of a cell's are exactly 0.
std::vector<Moment> moments_of(const FollowedRows& rows, View<double> values) {
  const std::size_t n = rows.cell.size();
  require(rows.time.size() == n && rows.known.size() == n &&
              (rows.mass.empty() || rows.mass.size() == n) &&
              (values.empty() || values.size() == n),
          "columns differ in length");
  std::vector<Moment> moments;
  double later = 0;
  double later_values = 0;
  std::size_t next = 0;
  for (std::size_t place = rows.order.size(); place-- > 0;) {
    require(is_code(rows.order[place], n), "a sorted row does not exist");
    const std::size_t row = row_at(rows, place);
    const bool other = moments.empty() || rows.cell[row] != rows.cell[next];
    if (other) later = later_values = 0;
    if (other || rows.time[row] != rows.time[next]) {
      if (!other) moments.back().starts_cell = false;
      moments.push_back({place, place + 1, true, 0, later, later_values});
    }
    const double mass = rows.mass.empty() ? 1 : rows.mass[row];
    moments.back().begin = place;
    if (rows.known[row] == 0) moments.back().censored += mass;
    later += mass;
    if (!values.empty()) later_values += mass * values[row];
    next = row;
  }
  return {moments.rbegin(), moments.rend()};
}

double hazard(const Moment& moment) {
  return moment.censored > 0
             ? moment.censored / (moment.censored + moment.later)
             : 0;
}

}  // namespace

std::vector<double> censoring_weights(const FollowedRows& rows) {
  std::vector<double> weights(rows.cell.size());
  double followed = 1;
  for (const Moment& moment : moments_of(rows, {})) {
    if (moment.starts_cell) followed = 1;
    for (std::size_t place = moment.begin; place < moment.end; ++place) {
      const std::size_t row = row_at(rows, place);
      if (rows.known[row] != 0 && followed > 0) weights[row] = 1 / followed;
    }
    followed *= 1 - hazard(moment);
  }
  return weights;
}

std::vector<double> allow_for_censoring(const FollowedRows& rows,
                                        View<double> weighted) {
  std::vector<double> values(weighted.begin(), weighted.end());
  double owed = 0;
  for (const Moment& moment : moments_of(rows, weighted)) {
    if (moment.starts_cell) owed = 0;
    // A censored row is given the mean of those that went on, and each row that
    // could have been censored pays its share of that.
    const double mean =
        moment.later > 0 ? moment.later_values / moment.later : 0;
    const double share = mean * hazard(moment);
    for (std::size_t place = moment.begin; place < moment.end; ++place) {
      const std::size_t row = row_at(rows, place);
      values[row] += (rows.known[row] == 0 ? mean - share : 0) - owed;
    }
    owed += share;
  }
  return values;
}

}  // namespace vouch
