#pragma once

#include <vector>

#include "portbench/measure/link.hpp"
#include "portbench/plan/plan.hpp"

namespace portbench::measure {

/// Sampling stops once the median's interval is within this share of it on either side.
inline constexpr double tight_spread = 0.01;

/// Samples a group's implementations in turn, then checks each. `prepare` is the request that sets
/// its data up, or that runs a named check. A crash or a hang costs the one case that met it. Gives
/// a result for each case.
std::vector<results::CaseResult> measure_group(const plan::Group& group, const Request& prepare,
                                               Link& link);

}  // namespace portbench::measure
