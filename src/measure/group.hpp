#pragma once

#include <vector>

#include "portbench/measure/device_watch.hpp"
#include "portbench/measure/link.hpp"
#include "portbench/measure/lockstep.hpp"
#include "portbench/plan/plan.hpp"

namespace portbench::measure {

/// Sampling stops once the median's interval is within this share of it on either side.
inline constexpr double tight_spread = 0.01;

/// Samples a group's implementations in turn, then checks each. `prepare` is the request that sets
/// its data up, or that runs a named check. A crash or a hang costs the one case that met it. Gives
/// a result for each case. Others in the lockstep sample at the same time, and `watch` is on the
/// GPU.
std::vector<results::CaseResult> measure_group(const plan::Group& group, const Request& prepare,
                                               Link& link, const Lockstep& lockstep = Lockstep(),
                                               Watch* watch = nullptr);

}  // namespace portbench::measure
