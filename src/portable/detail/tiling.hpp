#pragma once

#include <optional>

#include "portbench/portable/detail/walk.hpp"

namespace portbench::detail {

/// A copy whose two sides have different fastest dimensions, seen as the transposition of a matrix.
/// Short dimensions are grouped, so that runs are long on both sides at any rank. In both walks
/// operand 0 is the destination.
struct Tiling {
  /// Evenly spaced in the destination: position p is at p * written.strides[0][0].
  Walk written;
  /// The other dimensions, the source's fastest first.
  Walk read;
};

/// Nothing if the sides agree on the fastest dimension, or a group is too short to fill a tile.
/// `walk` is then left in the best order for a strided loop.
std::optional<Tiling> plan_tiles(Walk& walk);

}  // namespace portbench::detail
