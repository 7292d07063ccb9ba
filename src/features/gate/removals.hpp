#pragma once

#include <vector>

#include "portbench/compare/verdict.hpp"
#include "portbench/measure/protocol.hpp"
#include "portbench/plan/plan.hpp"

namespace portbench::gate {

/// A plan is this build's, and cannot hold what only the baseline has. These are the kernels and
/// implementations that a family or `all` would have selected there, each as `missing`.
std::vector<compare::Finding> removals(const plan::Request& request, const plan::Plan& plan,
                                       const bench::Catalog& catalog,
                                       const measure::Reply& baseline_build,
                                       const measure::Reply& candidate_build);

}  // namespace portbench::gate
