#pragma once

#include "portbench/results/codec.hpp"

// Each is in the file of its tool, and throws UsageError.
namespace portbench::results {

Result from_hyperfine(const Json& json);
Result from_nvbench(const Json& json);

}  // namespace portbench::results
