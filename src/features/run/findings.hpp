#pragma once

#include <string>
#include <vector>

#include "portbench/results/result.hpp"

namespace portbench::run {

inline constexpr std::size_t most_findings = 5;

/// What a run shows, in at most `most_findings` plain sentences, the most important first. Each has
/// its figure. A speed counts only if its answer was checked and no fault was injected, and a
/// difference only if it exceeds the intervals.
std::vector<std::string> findings_of(const results::Result& result);

}  // namespace portbench::run
