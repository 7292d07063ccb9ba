#pragma once

#include <vector>

#include "portbench/plan/plan.hpp"
#include "portbench/results/result.hpp"

namespace portbench::cli {

/// Sweeps as the result file keeps them, and back.
std::vector<results::Sweep> to_stored(const plan::Sweeps& sweeps);
plan::Sweeps from_stored(const std::vector<results::Sweep>& stored, const std::string& source);

/// The sweeps of both. What `sweeps` leave unsaid about the whole run stays as it was.
plan::Sweeps joined(plan::Sweeps sweeps, const plan::Sweeps& earlier);

/// Moves the earlier run's cases into `result`, and takes them out of the plan. Those that could
/// not run get another try. Throws UsageError if the two runs must not be mixed.
void carry_over(results::Result earlier, results::Result& result, plan::Plan& plan);

}  // namespace portbench::cli
