#pragma once

#include <vector>

#include "portbench/compare/verdict.hpp"
#include "portbench/results/result.hpp"

namespace portbench::compare {

/// From this many processes on both sides, their own scatter gives the interval.
inline constexpr std::size_t enough_processes = 3;

/// Each side is one or more runs. Throws UsageError if they have no case in common.
Comparison compare(const std::vector<results::Result>& base,
                   const std::vector<results::Result>& now, const Policy& policy, double noise);

}  // namespace portbench::compare
