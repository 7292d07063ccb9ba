#pragma once

#include <string>

#include "portbench/results/result.hpp"

namespace portbench::report {

/// A test for each case, named by its id and, if it has one, its GPU.
std::string to_junit(const results::Result& result);

}  // namespace portbench::report
