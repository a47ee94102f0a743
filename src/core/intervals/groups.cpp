#include "core/intervals/groups.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

namespace vouch {

namespace {

// Trees that cut at different places offer each point boxes of more sizes and
// positions. More trees than these gain next to nothing.
constexpr std::array<double, 5> kFractions{0.5, 0.36, 0.64, 0.43, 0.57};

// With many features, small boxes are still wide, and only slow the search.
std::size_t leaf_size(std::size_t rows, std::size_t features) {
  const std::size_t leaves = features <= 3 ? 4096 : features <= 6 ? 1024 : 256;
  return std::max<std::size_t>(16, rows / leaves);
}

Group summarise(const Cloud& cloud, Range range, const Box& box) {
  Group group{box, {}, {}, static_cast<double>(range.size())};
  for (std::size_t i = range.begin; i < range.end; ++i) {
    group.events += cloud.tag(i);
  }
  for (std::size_t j = 0; j < box.low.size(); ++j) {
    double sum = 0;
    double squares = 0;
    for (std::size_t i = range.begin; i < range.end; ++i) {
      sum += cloud.at(i, j) - box.low[j];
    }
    const double centre = box.low[j] + sum / group.rows;
    for (std::size_t i = range.begin; i < range.end; ++i) {
      squares += (cloud.at(i, j) - centre) * (cloud.at(i, j) - centre);
    }
    group.centre.push_back(centre);
    group.spread.push_back(std::sqrt(squares / group.rows));
  }
  return group;
}

Group join(const Group& a, const Group& b, const Box& box) {
  Group both{box, {}, {}, a.rows + b.rows, a.events + b.events};
  const double share = b.rows / both.rows;
  for (std::size_t j = 0; j < a.centre.size(); ++j) {
    const double gap = b.centre[j] - a.centre[j];
    both.centre.push_back(a.centre[j] + share * gap);
    both.spread.push_back(std::sqrt((1 - share) * a.spread[j] * a.spread[j] +
                                    share * b.spread[j] * b.spread[j] +
                                    share * (1 - share) * gap * gap));
  }
  return both;
}

struct Forest {
  Cloud cloud;
  View<double> scale;
  std::size_t leaf;
  const Monitor& monitor;
  std::vector<Group> groups;

  Group grow(Range range, double fraction, int depth) {
    monitor(0);
    const Box box = cloud.box(range);
    const std::size_t middle = range.size() <= leaf || depth > 200
                                   ? range.end
                                   : cloud.cut(range, box, scale, fraction);
    if (middle == range.end) {
      return groups.emplace_back(summarise(cloud, range, box));
    }
    const Group first = grow({range.begin, middle}, fraction, depth + 1);
    const Group second = grow({middle, range.end}, fraction, depth + 1);
    return groups.emplace_back(join(first, second, box));
  }
};

// A group is every row in its box, so equal boxes are one group.
void drop_repeats(std::vector<Group>& groups) {
  const auto key = [](const Group& g) {
    return std::tie(g.box.low, g.box.high);
  };
  std::stable_sort(
      groups.begin(), groups.end(),
      [&](const Group& a, const Group& b) { return key(a) < key(b); });
  const auto same = [&](const Group& a, const Group& b) {
    return key(a) == key(b);
  };
  groups.erase(std::unique(groups.begin(), groups.end(), same), groups.end());
}

}  // namespace

std::vector<Group> multiscale_groups(const Columns& x, View<int> event,
                                     View<double> scale,
                                     const Monitor& monitor) {
  require(!event.empty() && scale.size() == x.size(), "nothing to group");
  Forest forest{
      Cloud(x, event), scale, leaf_size(event.size(), x.size()), monitor, {}};
  for (const double fraction : kFractions) {
    forest.grow(forest.cloud.all(), fraction, 0);
  }
  std::vector<Group> groups = std::move(forest.groups);
  drop_repeats(groups);
  return groups;
}

// Any shares would do that ignore the labels. These go to a group by its rows,
// and fall steeply with the width that its noise and its spread let it reach.
void set_limits(std::vector<Group>& groups, const Smoothness& smoothness,
                double delta, const Monitor& monitor) {
  std::vector<double> shares;
  double total = 0;
  for (const Group& group : groups) {
    const double slack = smoothness.slack(
        [&](std::size_t j) { return group.spread[j] * group.spread[j]; });
    const double reach = std::min(1.0, slack) + 2 / std::sqrt(group.rows);
    total += shares.emplace_back(group.rows / std::pow(reach, 6));
  }
  for (std::size_t g = 0; g < groups.size(); ++g) {
    monitor(0);
    Group& group = groups[g];
    const double level = delta / 2 * shares[g] / total;
    group.limits = {unequal_lower(group.events, group.rows, level),
                    unequal_upper(group.events, group.rows, level)};
  }
}

}  // namespace vouch
