#pragma once

#include "portbench/base/json.hpp"
#include "portbench/results/result.hpp"

// The parts of a result to JSON and back, for the result file and the worker protocol.
namespace portbench::results {

template <class T>
base::Json encode(const T& record);

/// Throws UsageError, which names the key at fault.
template <class T>
void decode(const base::Json& json, T& record);

/// The first release stored no description with its cases. This works one out from what that
/// release's kernels were.
void describe_first_release_case(CaseResult& result);

}  // namespace portbench::results
