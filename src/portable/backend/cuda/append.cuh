#pragma once

#include "portbench/portable/appender.hpp"
#include "portbench/portable/backend/cuda/launch.cuh"

namespace portbench::detail {

/// Elements a thread: 64 bytes in flight, and thousands of elements for each atomic.
template <class T>
inline constexpr int append_batch = std::clamp<int>(64 / sizeof(T), 1, 16);
inline constexpr int append_threads = 256;

/// A warp reads consecutive elements, and writes those that it keeps side by side.
template <class T, class Keep>
__global__ void __launch_bounds__(append_threads)
    append_if_kernel([[maybe_unused]] Appender<T> appender, [[maybe_unused]] const T* source,
                     [[maybe_unused]] Index count, [[maybe_unused]] Index stride,
                     [[maybe_unused]] Keep keep) {
#ifdef __CUDA_ARCH__
  constexpr int batch = append_batch<T>;
  const unsigned lane = threadIdx.x % warp_lanes;
  const Index first = (Index{blockIdx.x} * append_threads + threadIdx.x - lane) * batch + lane;
  T values[batch];
#pragma unroll
  for (int n = 0; n < batch; ++n) {
    if (first + n * warp_lanes < count) values[n] = source[(first + n * warp_lanes) * stride];
  }
  unsigned kept[batch];
  int total = 0;
#pragma unroll
  for (int n = 0; n < batch; ++n) {
    kept[n] = __ballot_sync(~0U, first + n * warp_lanes < count && keep(values[n]));
    total += __popc(kept[n]);
  }
  Index position = native::reserve_for_warps(appender.size, total);
#pragma unroll
  for (int n = 0; n < batch; ++n) {
    if ((kept[n] >> lane & 1U) != 0)
      appender.place(position + native::lanes_below(kept[n]), values[n]);
    position += __popc(kept[n]);
  }
#endif
}

template <class T, class Keep>
void append_if(const Cuda& exec, const Appender<T>& appender, const T* source, Index count,
               Index stride, const Keep& keep) {
  launch(exec, append_if_kernel<T, Keep>, divide_up(count, Index{append_batch<T>} * append_threads),
         append_threads, appender, source, count, stride, keep);
}

}  // namespace portbench::detail
