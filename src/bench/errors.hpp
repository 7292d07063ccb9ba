#pragma once

#include <stdexcept>

namespace portbench::bench {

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

/// A named check found that the library breaks one of its rules.
class BrokenRule : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An implementation's library is not installed here.
class Unavailable : public RunError {
 public:
  using RunError::RunError;
};

}  // namespace portbench::bench
