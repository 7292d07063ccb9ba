#pragma once

#include <string>
#include <string_view>

namespace portbench::bench {

/// A defect planted on purpose, so that a user can see the checks react.
struct Fault {
  enum class Kind {
    none,
    element,  ///< one element is off by a little
    nan,      ///< one element is NaN
    tail,     ///< the last element is left out
    noop,     ///< the kernel does not run
    overrun,  ///< the element past the end is written
    overlap,  ///< an allocator hands out blocks that overlap
    crash,
    hang,
    slow,       ///< each sample takes `factor` times as long
    transient,  ///< one bit goes wrong in a run before the one that is checked
  };

  Kind kind = Kind::none;
  double factor = 1;

  /// Reads `nan`, `slow=1.1` and so on; nothing is no fault. Throws UsageError.
  static Fault parse(std::string_view text);
  std::string text() const;
};

}  // namespace portbench::bench
