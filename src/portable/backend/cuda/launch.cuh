#pragma once

#include <algorithm>
#include <climits>

#include "portbench/portable/backend/cuda/cuda.hpp"
#include "portbench/portable/backend/cuda/status.hpp"
#include "portbench/portable/config.hpp"

namespace portbench::detail {

inline constexpr int warp_lanes = 32;
inline constexpr int block_threads = 256;

constexpr Index divide_up(Index count, Index unit) { return count / unit + (count % unit != 0); }

/// Starts `kernel` on the stream. A grid of no blocks is no work.
template <class... Parameters, class... Arguments>
void launch(const Cuda& exec, void (*kernel)(Parameters...), Index blocks, int threads,
            const Arguments&... arguments) {
  if (blocks == 0) return;
  if (blocks > INT_MAX) throw BackendError("the loop needs more blocks than one CUDA grid holds");
  exec.activate();
  kernel<<<static_cast<unsigned>(blocks), threads, 0, exec.stream()>>>(arguments...);
  check_cuda(cudaGetLastError(), "launching a kernel");
}

}  // namespace portbench::detail
