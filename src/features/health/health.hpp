#pragma once

#include "portbench/results/result.hpp"

namespace portbench::health {

/// What the cases of a health check show, for each device of each host. Something passes only if a
/// case shows it, so all that a killed run did not reach is `not_checked`. The gravest come last.
std::vector<results::HealthFinding> health_findings(const results::Result& result);

/// Stores the findings in a result that `health` made, and leaves any other as it is.
void judge_health(results::Result& result);

}  // namespace portbench::health
