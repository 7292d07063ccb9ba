#pragma once

#include <cstdint>

#include "portbench/portable/config.hpp"

// A set of lanes is a mask. All the lanes of a mask make a call that takes it. A CPU thread is the
// one lane of its own warp.
namespace portbench::detail::native {

inline constexpr int warp_width = 1;

PORTBENCH_FUNCTION int this_lane() { return 0; }

/// The lanes that happen to be here together.
PORTBENCH_FUNCTION std::uint32_t converged_lanes() { return 1; }

PORTBENCH_FUNCTION std::uint32_t lanes_where(std::uint32_t /*lanes*/, bool holds) {
  return holds ? 1 : 0;
}

/// Those that pass the same key as the caller.
PORTBENCH_FUNCTION std::uint32_t lanes_matching(std::uint32_t /*lanes*/, std::uint64_t /*key*/) {
  return 1;
}

/// The `value` of the lane `from`, which each caller chooses for itself.
template <class T>
PORTBENCH_FUNCTION T value_of_lane(std::uint32_t /*lanes*/, const T& value, int /*from*/) {
  return value;
}

/// Afterwards each lane sees what the others wrote.
PORTBENCH_FUNCTION void sync_lanes(std::uint32_t /*lanes*/) {}

PORTBENCH_FUNCTION int count_bits(std::uint32_t bits) { return __builtin_popcount(bits); }

// At least one bit must be set.
PORTBENCH_FUNCTION int lowest_bit(std::uint64_t bits) { return __builtin_ctzll(bits); }
PORTBENCH_FUNCTION int highest_bit(std::uint32_t bits) { return 31 - __builtin_clz(bits); }

}  // namespace portbench::detail::native
