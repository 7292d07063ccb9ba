#pragma once

#include <cstdint>
#include <vector>

#include "portbench/plan/extents.hpp"

namespace portbench::plan {

inline constexpr std::size_t awkward_shape_count = 9;

/// Shape number `kind` at a rank: empty, one element, unequal, thin at either end, around the
/// widths of warps and tiles, large enough for every thread's long loop, or drawn from the seed.
Extents awkward_shape(std::size_t kind, int rank, std::uint64_t seed);

/// Lengths around the widths of vectors, warps, blocks and the pieces of a sum.
std::vector<std::int64_t> edge_lengths();

}  // namespace portbench::plan
