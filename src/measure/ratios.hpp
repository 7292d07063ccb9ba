#pragma once

#include <span>

#include "portbench/plan/plan.hpp"
#include "portbench/results/result.hpp"

namespace portbench::measure {

/// Sets `vs` in the results of groups that were sampled in turn, which are in the order of their
/// cases. A case gets none unless both it and its first value have a time.
void add_ratios(std::span<const plan::Group> groups, std::span<results::CaseResult> results);

}  // namespace portbench::measure
