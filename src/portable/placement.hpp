#pragma once

#include "portbench/portable/group.hpp"

namespace portbench {

/// Where the arrays of a group's lanes lie.
enum class Placement {
  thread,       ///< each in a block of its own
  packed,       ///< one after the other in one block
  shared,       ///< there is one array, and the lanes take its elements in turn
  interleaved,  ///< in one block, element i of a lane at `lane + Group::width() * i`
};

/// Calls `visit(i)` for those of `count` elements that the calling lane handles. With `shared`
/// placement that is every `group.size()`-th element, starting at the lane's rank. Otherwise it is
/// all of them.
template <Placement P, class Visit>
PORTBENCH_FUNCTION void for_own_elements(Index count, const Group& group, const Visit& visit) {
  const int step = P == Placement::shared ? group.size() : 1;
  for (Index i = P == Placement::shared ? group.rank() : 0; i < count; i += step) visit(i);
}

// With `shared` placement, every member of the group must call these, and each then sees all
// elements.

template <Placement P, class T>
PORTBENCH_FUNCTION void copy_elements(T* to, Index to_stride, const T* from, Index from_stride,
                                      Index count, const Group& group = Group::converged()) {
  if constexpr (P == Placement::shared) group.sync();
  for_own_elements<P>(count, group, [&](Index i) { to[i * to_stride] = from[i * from_stride]; });
  if constexpr (P == Placement::shared) group.sync();
}

template <Placement P, class T>
PORTBENCH_FUNCTION void zero_elements(T* to, Index stride, Index count,
                                      const Group& group = Group::converged()) {
  if constexpr (P == Placement::shared) group.sync();
  for_own_elements<P>(count, group, [&](Index i) { to[i * stride] = T{}; });
  if constexpr (P == Placement::shared) group.sync();
}

}  // namespace portbench
