#pragma once

#include <vector>

#include "portbench/report/document.hpp"
#include "portbench/results/result.hpp"

namespace portbench::report {

/// The machine and the build in a few lines. Identical GPUs share one.
std::vector<Fact> machine_summary(const machine::Machine& machine, const results::Build& build);

}  // namespace portbench::report
