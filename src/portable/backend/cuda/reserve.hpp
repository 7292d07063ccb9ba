#pragma once

#include <cstdint>

#include "portbench/portable/backend/intrinsics.hpp"

// The device side of backend/host/reserve.hpp, which holds the contracts. Blocks have one
// dimension.
namespace portbench::detail::native {

PORTBENCH_FUNCTION int lanes_below(unsigned lanes) {
  return __popc(lanes & ((1U << (threadIdx.x % 32)) - 1));
}

PORTBENCH_FUNCTION Index reserve_one(Index* counter) {
  // Lanes that arrive together may still be pushing to different vectors.
  const unsigned peers =
      __match_any_sync(__activemask(), reinterpret_cast<std::uintptr_t>(counter));
  const int rank = lanes_below(peers);
  const Index first = rank == 0 ? atomic_add<Index>(counter, __popc(peers)) : 0;
  return __shfl_sync(peers, first, __ffs(static_cast<int>(peers)) - 1) + rank;
}

/// One atomic for the whole block. Each warp says how many places it wants, and gets its first.
__device__ inline Index reserve_for_warps(Index* counter, int wanted) {
  __shared__ int of_warp[32];
  __shared__ Index first;
  const unsigned warp = threadIdx.x / 32;
  if (threadIdx.x % 32 == 0) of_warp[warp] = wanted;
  __syncthreads();
  int before = 0;
  int total = 0;
  for (unsigned other = 0; other * 32 < blockDim.x; ++other) {
    before += other < warp ? of_warp[other] : 0;
    total += of_warp[other];
  }
  if (threadIdx.x == 0 && total > 0) first = atomic_add<Index>(counter, total);
  // After this barrier a next call may overwrite the counts, and `first` only after its own first
  // one.
  __syncthreads();
  return total > 0 ? first + before : 0;
}

PORTBENCH_FUNCTION Index reserve_for_team(Index* counter, bool wanted) {
  const unsigned present = blockDim.x - threadIdx.x / 32 * 32;  // the last warp may be partial
  const unsigned lanes = __ballot_sync(present >= 32 ? ~0U : (1U << present) - 1, wanted);
  return reserve_for_warps(counter, __popc(lanes)) + lanes_below(lanes);
}

}  // namespace portbench::detail::native
