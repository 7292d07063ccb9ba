#pragma once

#include "portbench/results/result.hpp"

namespace portbench::results {

struct Difference {
  std::string what;
  std::string base;
  std::string now;
};

/// What differs between the machines, builds and settings of two sets of runs.
std::vector<Difference> differences(const std::vector<Result>& base,
                                    const std::vector<Result>& now);

}  // namespace portbench::results
