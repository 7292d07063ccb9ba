#pragma once

#include <cstring>

#include "portbench/portable/backend/cuda/launch.cuh"

// A whole grid's reduction, in a fixed order: each block of one kernel leaves its total, and the
// one block of a second kernel joins those by block number. On an H100 that beats a single kernel
// whose last block finishes the job, since blocks can be many and short.
namespace portbench::detail {

inline constexpr int max_block_threads = 1024;

/// A value as 32-bit words, which is what a shuffle moves.
template <class T>
struct Words {
  unsigned words[(sizeof(T) + 3) / 4];

  __device__ static Words of(const T& value) {
    Words result{};
    memcpy(result.words, &value, sizeof(T));
    return result;
  }
  __device__ T value() const {
    T result;
    memcpy(&result, words, sizeof(T));
    return result;
  }
};

/// Lane 0 gets the warp's total.
template <class R>
__device__ R::value_type reduce_warp(typename R::value_type value, const R& reducer) {
  for (int distance = warp_lanes / 2; distance > 0; distance /= 2) {
    auto other = Words<typename R::value_type>::of(value);
    for (unsigned& word : other.words) word = __shfl_down_sync(~0U, word, distance);
    value = reducer.join(value, other.value());
  }
  return value;
}

/// Thread 0 gets the block's total. Once a kernel.
template <class R>
__device__ R::value_type reduce_block(typename R::value_type value, const R& reducer) {
  using Bits = Words<typename R::value_type>;
  __shared__ Bits of_warp[warp_lanes];
  value = reduce_warp(value, reducer);
  if (threadIdx.x % warp_lanes == 0) of_warp[threadIdx.x / warp_lanes] = Bits::of(value);
  __syncthreads();
  if (threadIdx.x >= warp_lanes) return value;
  const bool present = threadIdx.x < blockDim.x / warp_lanes;
  return reduce_warp(present ? of_warp[threadIdx.x].value() : reducer.identity(), reducer);
}

template <class R>
__device__ void leave_block_total(typename R::value_type value, const R& reducer,
                                  typename R::value_type* totals) {
  value = reduce_block(value, reducer);
  if (threadIdx.x == 0) totals[blockIdx.x] = value;
}

template <class R, class Sink>
__global__ void __launch_bounds__(max_block_threads)
    join_totals_kernel(const typename R::value_type* totals, int count, R reducer, Sink sink) {
  auto total = reducer.identity();
#pragma unroll 16
  for (int block = static_cast<int>(threadIdx.x); block < count; block += max_block_threads) {
    total = reducer.join(total, totals[block]);
  }
  total = reduce_block(total, reducer);
  if (threadIdx.x == 0) sink(total);
}

/// `start(totals, most)` launches a kernel of up to `most` blocks that leave their totals, and says
/// how many it took.
template <class R, class Sink>
void reduce_grid(const Cuda& exec, const R& reducer, const Sink& sink,
                 FunctionRef<Index(typename R::value_type*, Index)> start) {
  exec.with_reduction_scratch([&](void* scratch) {
    auto* const totals = static_cast<R::value_type*>(scratch);
    const Index blocks = start(totals, Cuda::reduction_scratch_bytes / sizeof(*totals));
    launch(exec, join_totals_kernel<R, Sink>, 1, max_block_threads, totals,
           static_cast<int>(blocks), reducer, sink);
  });
}

}  // namespace portbench::detail
