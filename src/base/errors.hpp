#pragma once

#include <stdexcept>

namespace portbench::base {

/// Bad usage or input, found before any work.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Something that was asked for could not run.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace portbench::base
