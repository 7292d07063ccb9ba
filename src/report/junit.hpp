#pragma once

#include <string>

#include "portbench/results/result.hpp"

namespace portbench::report {

struct TestCase {
  enum class State { passed, failure, error, skipped };

  std::string group;
  std::string name;  ///< a repeated one gets a number
  double seconds = 0;
  State state = State::passed;
  std::string message;
  std::string command;  ///< that repeats it
};

std::string to_junit(const std::vector<TestCase>& tests);

/// A test for each case, named by its id and, if it has one, its GPU.
std::string to_junit(const results::Result& result);

}  // namespace portbench::report
