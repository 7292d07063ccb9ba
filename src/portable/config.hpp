#pragma once

#include <cstddef>
#include <cstdint>

#include "portbench/portable/backend/annotations.hpp"

namespace portbench {

/// Extents, strides and indices, all counted in elements.
using Index = std::int64_t;

inline constexpr int max_rank = 7;

/// The `Rank` argument of a view whose rank is chosen at run time.
inline constexpr int dynamic_rank = -1;

/// Every allocation starts at a multiple of this, and the `aligned` trait promises it.
inline constexpr std::size_t alignment_bytes = 128;

/// Define PORTBENCH_CHECKED in the whole program to test every access to a view.
#ifdef PORTBENCH_CHECKED
inline constexpr bool checked_build = true;
#else
inline constexpr bool checked_build = false;
#endif

}  // namespace portbench
