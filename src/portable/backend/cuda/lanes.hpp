#pragma once

#include <cstdint>
#include <cstring>

#include "portbench/portable/config.hpp"

// The device side of backend/host/lanes.hpp, which holds the contracts.
namespace portbench::detail::native {

inline constexpr int warp_width = 32;

PORTBENCH_FUNCTION int this_lane() {
  int lane = 0;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

PORTBENCH_FUNCTION std::uint32_t converged_lanes() { return __activemask(); }

PORTBENCH_FUNCTION std::uint32_t lanes_where(std::uint32_t lanes, bool holds) {
  return __ballot_sync(lanes, holds) & lanes;
}

PORTBENCH_FUNCTION std::uint32_t lanes_matching(std::uint32_t lanes, std::uint64_t key) {
  return __match_any_sync(lanes, key);
}

template <class T>
PORTBENCH_FUNCTION T value_of_lane(std::uint32_t lanes, const T& value, int from) {
  std::uint32_t words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
  PORTBENCH_UNROLL
  for (std::uint32_t& word : words) word = __shfl_sync(lanes, word, from);
  T theirs = value;
  memcpy(&theirs, words, sizeof(T));
  return theirs;
}

PORTBENCH_FUNCTION void sync_lanes(std::uint32_t lanes) { __syncwarp(lanes); }

PORTBENCH_FUNCTION int count_bits(std::uint32_t bits) { return __popc(bits); }

PORTBENCH_FUNCTION int lowest_bit(std::uint64_t bits) {
  return __ffsll(static_cast<long long>(bits)) - 1;
}

PORTBENCH_FUNCTION int highest_bit(std::uint32_t bits) {
  return 31 - __clz(static_cast<int>(bits));
}

}  // namespace portbench::detail::native
