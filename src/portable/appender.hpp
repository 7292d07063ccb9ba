#pragma once

#include "portbench/portable/backend/reserve.hpp"
#include "portbench/portable/team.hpp"

namespace portbench {

/// The result of an append. If the elements did not fit, the vector is unchanged: reserve `needed`,
/// and append again.
struct [[nodiscard]] Appended {
  bool fitted;
  Index needed;  ///< the vector's size with all that was pushed
};

/// The handle through which kernels push elements onto a vector. They arrive in no fixed order, and
/// none is written past the vector's capacity.
template <class T>
struct Appender {
  T* data;
  Index room;
  Index* size;

  /// Any thread may call this, in any branch. The lanes of a warp that push at the same time share
  /// one atomic operation.
  PORTBENCH_FUNCTION void push(const T& value) const {
    place(detail::native::reserve_one(size), value);
  }

  /// Every thread of the team must call it, and those whose `keep` is true push their value. The
  /// team shares one atomic operation.
  PORTBENCH_FUNCTION void push_if(const Team& /*team*/, bool keep, const T& value) const {
    const Index position = detail::native::reserve_for_team(size, keep);
    if (keep) place(position, value);
  }

  PORTBENCH_FUNCTION void place(Index position, const T& value) const {
    if (position < room) data[position] = value;
  }
};

}  // namespace portbench
