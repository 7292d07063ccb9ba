#pragma once

#include "portbench/import/names.hpp"

// Each is in the file of its tool, and throws UsageError.
namespace portbench::imports {

Result from_hyperfine(const Json& json);
Result from_nvbench(const Json& json);

}  // namespace portbench::imports
