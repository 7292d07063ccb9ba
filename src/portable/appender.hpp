#pragma once

#include "portbench/portable/backend/reserve.hpp"
#include "portbench/portable/team.hpp"

namespace portbench {

/// What became of an append. If it did not fit, the vector is as it was: reserve `needed`, and
/// append again.
struct [[nodiscard]] Appended {
  bool fitted;
  Index needed;  ///< the vector's size with all that was pushed
};

/// What kernels push into. Elements arrive in no fixed order, and none is written past the room.
template <class T>
struct Appender {
  T* data;
  Index room;
  Index* size;

  /// From any thread, in any branch. The lanes of a warp that push together share one atomic.
  PORTBENCH_FUNCTION void push(const T& value) const {
    place(detail::native::reserve_one(size), value);
  }

  /// Every thread of the team must call it, and those with `keep` push. They share one atomic.
  PORTBENCH_FUNCTION void push_if(const Team& /*team*/, bool keep, const T& value) const {
    const Index position = detail::native::reserve_for_team(size, keep);
    if (keep) place(position, value);
  }

  PORTBENCH_FUNCTION void place(Index position, const T& value) const {
    if (position < room) data[position] = value;
  }
};

}  // namespace portbench
