#pragma once

#include <string>
#include <vector>

namespace portbench::render {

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

}  // namespace portbench::render
