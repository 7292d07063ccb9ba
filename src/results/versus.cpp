#include "portbench/results/versus.hpp"

#include <algorithm>

namespace portbench::results {

void compare_in_turn(const Timing& own, const Timing& first, Versus& versus) {
  constexpr double shortest_seconds = 1e-12;  // a timer can read zero
  const auto ratio = [&](double above, double below) {
    return std::max(above, shortest_seconds) / std::max(below, shortest_seconds);
  };
  Samples ratios = own.samples;
  for (std::size_t process = 0; process < ratios.size(); ++process) {
    for (std::size_t round = 0; round < ratios[process].size(); ++round)
      ratios[process][round] = ratio(ratios[process][round], first.samples.at(process).at(round));
  }
  const Timing rounds = summarise(std::move(ratios));
  versus.ratio = ratio(own.median, first.median);
  versus.low = std::min(rounds.low, versus.ratio);
  versus.high = std::max(rounds.high, versus.ratio);
}

}  // namespace portbench::results
