#pragma once

#include "portbench/results/result.hpp"

namespace portbench::results {

/// The first release stored no description with its cases. This works one out from what that
/// release's kernels were.
void describe_first_release_case(CaseResult& result);

}  // namespace portbench::results
