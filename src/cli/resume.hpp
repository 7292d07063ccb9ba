#pragma once

#include <vector>

#include "portbench/plan/plan.hpp"
#include "portbench/results/result.hpp"

namespace portbench::cli {

/// A request as the result file keeps it, and back.
std::vector<results::Sweep> to_sweeps(const plan::Request& request);
plan::Request from_sweeps(const std::vector<results::Sweep>& sweeps, const std::string& source);

/// The sweeps of both. What `request` leaves unsaid about the whole run stays as it was.
plan::Request joined(plan::Request request, const plan::Request& earlier);

/// Moves the earlier run's cases into `result`, and takes them out of the plan. Those that could
/// not run get another try. Throws UsageError if the two runs must not be mixed.
void carry_over(results::Result earlier, results::Result& result, plan::Plan& plan);

}  // namespace portbench::cli
