#pragma once

#include "portbench/portable/backend/intrinsics.hpp"

namespace portbench::detail::native {

/// A place of the caller's own.
PORTBENCH_FUNCTION Index reserve_one(Index* counter) { return atomic_add<Index>(counter, 1); }

/// The same for those threads of a team that want one. All of them call it.
PORTBENCH_FUNCTION Index reserve_for_team(Index* counter, bool wanted) {
  return wanted ? reserve_one(counter) : 0;
}

}  // namespace portbench::detail::native
