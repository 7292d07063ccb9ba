#pragma once

#include <span>
#include <vector>

#include "portbench/measure/device_watch.hpp"
#include "portbench/measure/link.hpp"
#include "portbench/measure/lockstep.hpp"
#include "portbench/plan/plan.hpp"

namespace portbench::measure {

/// Sampling stops once the median's interval is within this share of it on either side.
inline constexpr double tight_spread = 0.01;

/// A group, and the worker that holds its arrays.
struct Station {
  const plan::Group* group;
  Request prepare;  ///< sets its data up, or runs a named check
  Link* link;
  Watch* watch = nullptr;  ///< on its device
};

/// Is told, counting from 1, which of a group's several processes starts.
using StartingProcess = std::function<void(int process, int processes)>;

/// Samples all cases of the stations in turn, as the first group's sampling says, and then checks
/// each. A crash or a hang costs only the case that met it. Gives a result for each case, in order.
/// Others in the lockstep sample at the same time.
std::vector<CaseResult> measure_in_turn(std::span<const Station> stations,
                                        const Lockstep& lockstep = Lockstep(),
                                        const StartingProcess& starting = {});

}  // namespace portbench::measure
