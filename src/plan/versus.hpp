#pragma once

#include "portbench/plan/plan.hpp"

namespace portbench::plan {

/// Where a process's pages lie moves its times by a few percent, so a ratio's interval must span
/// several processes. Six are the fewest whose range is a 95% interval for their median.
inline constexpr int versus_processes = 6;

/// Applies `--vs`, if the request has it: marks the cases that differ only in that axis, and brings
/// their groups together. Throws UsageError if there is no such axis, or it never has two values.
Plan with_comparisons(Plan plan, const Request& request);

}  // namespace portbench::plan
