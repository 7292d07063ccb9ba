#pragma once

#include <algorithm>

#include "portbench/portable/backend/intrinsics.hpp"
#include "portbench/portable/subview.hpp"

namespace portbench {

/// On CPU back ends the "device" is the host, and one buffer serves both. `separate` keeps two
/// anyway, so that a missing sync shows without a GPU.
enum class Buffers { shared_if_possible, separate };

namespace detail {

enum class Side { host, device };

/// Which of two buffers is the newer, and the one range that holds all its changes.
class Changes {
 public:
  bool on(Side side) const { return side_ == side && range_.begin < range_.end; }
  Range range() const { return range_; }

  /// Throws if the other side has changes too, since one of them would have to be lost.
  void add(Side side, Range range) {
    if (range.begin >= range.end) return;
    if (on(side == Side::host ? Side::device : Side::host)) refuse_both();
    range_ = on(side) ? Range{std::min(range_.begin, range.begin), std::max(range_.end, range.end)}
                      : range;
    side_ = side;
  }

  void forget_from(Index position) { range_.end = std::min(range_.end, position); }
  void clear() { range_ = {}; }

  static void refuse_both() {
    native::fail("both the host and the device have changed: sync one before changing the other");
  }

 private:
  Side side_ = Side::host;
  Range range_;
};

}  // namespace detail
}  // namespace portbench
