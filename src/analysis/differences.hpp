#pragma once

#include <vector>

#include "portbench/analysis/verdict.hpp"
#include "portbench/results/result.hpp"

namespace portbench::analysis {

/// What differs between the machines, builds and settings of two sets of runs.
std::vector<Difference> differences(const std::vector<results::Result>& base,
                                    const std::vector<results::Result>& now);

}  // namespace portbench::analysis
