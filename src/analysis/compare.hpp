#pragma once

#include <vector>

#include "portbench/analysis/verdict.hpp"
#include "portbench/results/result.hpp"

namespace portbench::analysis {

/// By how much two processes of unchanged code may differ, where too few were run to tell. On a
/// shared two-core machine their medians were 7 to 26% apart.
inline constexpr double default_noise = 0.3;

/// From this many processes on both sides, their own scatter gives the interval.
inline constexpr std::size_t enough_processes = 3;

/// Each side is one or more runs. Throws UsageError if they have no case in common.
Comparison compare(const std::vector<results::Result>& base,
                   const std::vector<results::Result>& now, const Policy& policy, double noise);

}  // namespace portbench::analysis
