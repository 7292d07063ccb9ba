#pragma once

#include <functional>

#include "portbench/analysis/verdict.hpp"
#include "portbench/gate/sides.hpp"

namespace portbench::gate {

/// Each case adds this to the budget, unless the user gives one.
inline constexpr double seconds_a_case = 3;

struct Terms {
  double threshold = 0.05;
  double budget_seconds = 0;  ///< no round past a case's first five starts after this
  bool calibrates = false;    ///< all cases go on to the end, and tell what they could detect
  std::uint64_t order_seed = 0;
};

struct Listener {
  std::function<void(const bench::Case&, std::size_t decided)> starting;
  /// Gives the seconds since the start.
  std::function<double()> clock;
};

struct Outcome {
  std::vector<analysis::Finding> findings;
  int signal = 0;  ///< that ended the gate early
};

/// Rounds in fresh workers, over the cases that have no verdict yet.
Outcome run_gate(const plan::Plan& plan, const machine::Machine& machine, const Terms& terms,
                 Sides& sides, const Listener& listener);

}  // namespace portbench::gate
