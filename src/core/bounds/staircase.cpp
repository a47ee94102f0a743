#include "core/bounds/staircase.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "core/base/bisect.h"
#include "core/base/normal.h"

namespace vouch {

namespace {

constexpr int kSteps = 23;

// A straight line would be best if the lean were right. A bend costs little
// then, and saves much when it is not. This one keeps the levels in order.
double bend(double along, double lean) {
  return 0.07 * lean * std::min(along * along, 25.0);
}

// On the normal scale the pairs lie on an arc at this distance from the origin,
// closer together near its middle. The second level rises along it.
std::vector<Step> steps_at(double distance, double lean,
                           const std::vector<double>& places) {
  const double across = 1 / std::sqrt(1 + lean * lean);
  std::vector<Step> steps;
  steps.reserve(places.size());
  for (const double along : places) {
    const double out = distance - bend(along, lean);
    steps.push_back({normal_cdf(-across * (out + lean * along)),
                     normal_cdf(-across * (lean * out - along))});
  }
  return steps;
}

// Each end reaches so far that the strip beyond it takes little of the level.
std::vector<double> places_for(double level, double lean) {
  const double across = 1 / std::sqrt(1 + lean * lean);
  const double distance = -normal_quantile(level);
  const double far = -normal_quantile(level / 100) / across;
  const double first = std::min(-2.8, lean * distance - far);
  std::vector<double> places{first};
  for (int j = 1; j < kSteps; ++j) {
    places.push_back(1.3 * normal_quantile(static_cast<double>(j) / kSteps));
  }
  places.push_back(std::clamp((far - distance) / lean, 2.8, 5.0));
  return places;
}

// The area of the unit square in which each pair has a limit that fails.
double area_below(const std::vector<Step>& steps) {
  double area = steps[0].second;
  for (std::size_t j = 0; j < steps.size(); ++j) {
    const double next = j + 1 < steps.size() ? steps[j + 1].second : 1;
    area += (next - steps[j].second) * steps[j].first;
  }
  return area;
}

}  // namespace

std::vector<Step> staircase(double level, double lean) {
  if (lean > 1) {
    std::vector<Step> steps = staircase(level, 1 / lean);
    for (Step& step : steps) std::swap(step.first, step.second);
    return steps;
  }
  const std::vector<double> places = places_for(level, lean);
  const auto small_enough = [&](double distance) {
    return area_below(steps_at(distance, lean, places)) <= level;
  };
  return steps_at(outer_edge(37, -3, small_enough), lean, places);
}

NestedStaircases::NestedStaircases(double lean)
    : steps_(staircase(0.01, std::min(lean, 1 / lean))), swapped_(lean > 1) {}

Step NestedStaircases::step(std::size_t j, double power) const {
  const double first = std::pow(steps_[j].first, power);
  const double second = std::pow(steps_[j].second, power);
  return swapped_ ? Step{second, first} : Step{first, second};
}

double NestedStaircases::level(double power) const {
  std::vector<Step> steps = steps_;
  for (Step& step : steps)
    step = {std::pow(step.first, power), std::pow(step.second, power)};
  return area_below(steps);
}

double NestedStaircases::power_for(double wanted) const {
  return outer_edge(200, 0,
                    [&](double power) { return level(power) <= wanted; });
}

}  // namespace vouch
