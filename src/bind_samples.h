#ifndef VOUCH_BIND_SAMPLES_H
#define VOUCH_BIND_SAMPLES_H

#include <cstddef>
#include <vector>

#include "bind.h"
#include "core/bounds/sample.h"

namespace bind {

inline vouch::View<double> part(vouch::View<double> all, std::size_t begin,
                                std::size_t end) {
  if (all.empty()) return all;
  vouch::require(end <= all.size(), "a tally's columns differ in length");
  return {all.begin() + begin, end - begin};
}

inline vouch::Support support(const Rcpp::List& tally) {
  const vouch::View<double> low = doubles(tally["low"]);
  const vouch::View<double> high = doubles(tally["high"]);
  vouch::require(low.size() == 2 && high.size() == 2, "a tally has no range");
  return {
      {low[0], low[1]}, {high[0], high[1]}, Rcpp::as<double>(tally["scale"])};
}

// One sample for each cell of a tally from new_tally(), borrowing its memory.
inline std::vector<vouch::UnitSample> samples(const Rcpp::List& tally) {
  const Rcpp::List units = tally["histogram"];
  const auto column = [&](const char* name) {
    return units.containsElementNamed(name) ? doubles(units[name])
                                            : vouch::View<double>();
  };
  const vouch::Histogram all{column("num"), column("den"), column("count"),
                             column("num_blur"), column("den_blur")};
  const vouch::View<int> cell = integers(units["cell"]);
  const vouch::Support range = support(tally);
  const std::size_t cells = length(tally["n"]);
  std::vector<vouch::UnitSample> found;
  std::size_t end = 0;
  for (int code = 1; found.size() < cells; ++code) {
    const std::size_t begin = end;
    while (end < cell.size() && cell[end] == code) ++end;
    found.emplace_back(
        vouch::Histogram{part(all.num, begin, end), part(all.den, begin, end),
                         part(all.count, begin, end),
                         part(all.num_blur, begin, end),
                         part(all.den_blur, begin, end)},
        range);
  }
  vouch::require(end == cell.size(), "a tally is not in order of cell");
  return found;
}

}  // namespace bind

#endif
