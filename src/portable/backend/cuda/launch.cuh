#pragma once

#include <algorithm>
#include <type_traits>

#include "portbench/portable/backend/cuda/cuda.hpp"
#include "portbench/portable/backend/cuda/status.hpp"
#include "portbench/portable/config.hpp"

namespace portbench::detail {

inline constexpr int warp_lanes = 32;
inline constexpr int block_threads = 256;

constexpr Index divide_up(Index count, Index unit) { return count / unit + (count % unit != 0); }

/// Starts `kernel` on the stream, without copying its arguments on the way.
template <class... Parameters>
void launch(const Cuda& exec, void (*kernel)(Parameters...), Index blocks, int threads,
            const std::type_identity_t<Parameters>&... arguments) {
  void* addresses[] = {static_cast<void*>(const_cast<Parameters*>(&arguments))...};
  exec.launch(reinterpret_cast<const void*>(kernel), blocks, threads, 0, addresses);
}

}  // namespace portbench::detail
