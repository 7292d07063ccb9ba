#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "portbench/results/result.hpp"
#include "support/fixtures.hpp"

namespace portbench::test {

struct Finished {
  int code;  ///< 128 plus the signal, if one ended it
  std::string out;
  std::string err;

  /// For `--format json`.
  results::Result result() const;
};

/// Runs the real executable in a folder of its own.
class Program : public testing::Test {
 protected:
  /// `arguments` and `before` are shell text; `before` may set variables or limits.
  pid_t start(const std::string& arguments, const std::string& before = "") const;
  Finished wait_for(pid_t child) const;
  Finished run(const std::string& arguments, const std::string& before = "") const {
    return wait_for(start(arguments, before));
  }

  /// Any other command.
  Finished shell(const std::string& line) const {
    return wait_for(start_shell(line + " >stdout 2>stderr"));
  }

  pid_t start_shell(const std::string& line) const;

  TemporaryFolder folder;
};

/// Polls for up to two minutes.
bool eventually(const std::function<bool()>& holds);

}  // namespace portbench::test
