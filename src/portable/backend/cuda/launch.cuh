#pragma once

#include <algorithm>
#include <type_traits>

#include "portbench/portable/backend/cuda/cuda.hpp"
#include "portbench/portable/backend/cuda/status.hpp"
#include "portbench/portable/detail/walk.hpp"

namespace portbench::detail {

inline constexpr int block_threads = 256;

/// The threads that a multiprocessor holds, on the GPU that is being compiled for. It sets launch
/// bounds, while the sizes of grids follow the device's attributes.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ == 700 || __CUDA_ARCH__ == 800 || \
    __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000 || __CUDA_ARCH__ == 1030
inline constexpr int resident_threads = 2048;
#elif __CUDA_ARCH__ > 800 && __CUDA_ARCH__ <= 1210
inline constexpr int resident_threads = 1536;
#else
inline constexpr int resident_threads = 1024;
#endif

/// For a launch bound: the blocks of this many threads that are wanted, as far as they fit.
constexpr int resident_blocks(int threads, int wanted) {
  return wanted * threads <= resident_threads ? wanted : resident_threads / threads;
}

struct BlockShape {
  BlockShape(int its_threads, std::size_t its_shared_bytes = 0)
      : threads(its_threads), shared_bytes(its_shared_bytes) {}

  int threads;
  std::size_t shared_bytes;
};

/// Starts `kernel` on the stream, without copying its arguments on the way.
template <class... Parameters>
void launch(const Cuda& exec, void (*kernel)(Parameters...), Index blocks, BlockShape block,
            const std::type_identity_t<Parameters>&... arguments) {
  void* addresses[] = {static_cast<void*>(const_cast<Parameters*>(&arguments))...};
  exec.launch(reinterpret_cast<const void*>(kernel), blocks, block.threads, block.shared_bytes,
              addresses);
}

}  // namespace portbench::detail
