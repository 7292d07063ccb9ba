#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace portbench::bench {

/// The first wrong value that a check met.
struct Mismatch {
  std::string what;  ///< such as "y", "the sum" or "the guard band after x"
  std::optional<std::int64_t> index;
  double expected = 0;
  double actual = 0;
};

/// What a check found. Errors and the tolerance are relative to the expected value.
struct Outcome {
  std::int64_t checked = 0;
  double max_error = 0;
  double tolerance = 0;
  std::optional<Mismatch> mismatch;
  /// Why this is no full check, such as "no check covers y". Empty if it is one.
  std::string unchecked;

  bool passed() const { return !mismatch; }

  /// Adds a side condition: it can make this outcome fail, and leaves its figures alone.
  void require(const Outcome& other) {
    if (!mismatch) mismatch = other.mismatch;
  }
};

/// A kernel's own figures, by name.
using Metrics = std::map<std::string, double>;

}  // namespace portbench::bench
