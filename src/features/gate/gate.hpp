#pragma once

#include <functional>

#include "portbench/compare/verdict.hpp"
#include "portbench/gate/contest.hpp"

namespace portbench::gate {

struct Terms {
  double budget_seconds =
      0;  ///< no round past a case's first five starts after this, but in overtime
  bool calibrates = false;  ///< all cases go on to the end, and tell what they could detect
  std::uint64_t order_seed = 0;
};

struct Listener {
  std::function<void(const std::string& id, std::size_t decided)> starting;
  /// Gives the seconds since the start.
  std::function<double()> clock;
};

struct Outcome {
  std::vector<compare::Finding> findings;  ///< in the order of the contests
  std::vector<compare::Finding> moot;      ///< cases that neither side has, with the reason
  std::string undirected;  ///< a case whose figure fell, and which is slower if that is a rate
  int signal = 0;          ///< that ended the gate early

  /// Throws UsageError if a case is undirected, unless another has failed or is slower anyway.
  void require_directions() const;
};

/// Passes over the cases that have no verdict yet, with one round for each. When the budget is
/// spent, those that may be much slower get as much time again.
Outcome run_gate(const Contests& contests, const Terms& terms, const Listener& listener);

}  // namespace portbench::gate
