#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "portbench/compare/verdict.hpp"

namespace portbench::gate {

/// What a search needs to know of commits, which it numbers from the good end.
struct Probe {
  using Pair = std::pair<std::size_t, std::size_t>;

  /// Why the commit cannot be measured, such as a failed build. Empty if it can.
  std::function<std::string(std::size_t)> obstacle;
  /// Gates the second of each pair against the first, at this threshold, on `effort` times the
  /// usual budget. Gives a finding for each pair.
  std::function<std::vector<compare::Finding>(const std::vector<Pair>&, double threshold,
                                              double effort)>
      gate;
  /// Tells that the slowdown is now known to lie between these two.
  std::function<void(Pair)> narrowed;
};

struct Bisection {
  Probe::Pair range;         ///< the second is shown to be slower than the first
  compare::Finding finding;  ///< of those two
  bool is_named = false;     ///< they are neighbours, and a gate of their own has confirmed it
  std::map<std::size_t, std::string> left_out;  ///< commits that could not be placed, and why
  std::vector<Probe::Pair> other_slowdowns;     ///< ranges that hold a smaller one
};

/// Narrows a slowdown down, from `ends`, which shows it between the first and the last of
/// `commits`. Each step goes to a part whose own ends a gate has shown to differ, so no range is a
/// guess. If the probe throws, `bisection` holds the range so far.
void bisect(std::size_t commits, const compare::Finding& ends, double threshold, const Probe& probe,
            Bisection& bisection);

}  // namespace portbench::gate
