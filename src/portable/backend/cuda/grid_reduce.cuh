#pragma once

#include <cstring>

#include "portbench/portable/backend/cuda/launch.cuh"

// A whole grid's reduction in one kernel, in a fixed order: each block leaves its total, and the
// last one to arrive joins those by block number.
namespace portbench::detail {

/// A value as 32-bit words, which is what shuffles and volatile accesses move.
template <class T>
struct Words {
  static constexpr int count = (sizeof(T) + 3) / 4;
  unsigned words[count];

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

/// Thread 0 gets the block's total.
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

/// True in one thread of the grid, whose `value` then holds the total. Not inlined, because it runs
/// once a thread and hundreds of kernels share it.
template <class R>
__device__ __noinline__ bool reduce_grid(typename R::value_type& value, R reducer,
                                         Cuda::ReductionScratch scratch) {
  using Bits = Words<typename R::value_type>;
  __shared__ bool is_last;
  auto* const partials = static_cast<Bits*>(scratch.partials);
  value = reduce_block(value, reducer);
  if (gridDim.x == 1) return threadIdx.x == 0;
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = Bits::of(value);
    __threadfence();
    is_last = atomicInc(scratch.arrivals, gridDim.x - 1) == gridDim.x - 1;  // wraps to 0
    __threadfence();
  }
  __syncthreads();
  if (!is_last) return false;
  auto total = reducer.identity();
#pragma unroll 8
  for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
    Bits partial;
    for (int w = 0; w < Bits::count; ++w) partial.words[w] = __ldcg(&partials[block].words[w]);
    total = reducer.join(total, partial.value());
  }
  value = reduce_block(total, reducer);
  return threadIdx.x == 0;
}

template <class R, class Sink>
__device__ void finish_reduction(typename R::value_type value, const R& reducer,
                                 Cuda::ReductionScratch scratch, const Sink& sink) {
  if (reduce_grid(value, reducer, scratch)) sink(value);
}

/// Enough blocks to fill the GPU `waves` times, and one even for no work, to deliver the identity.
inline Index reduction_blocks(const Cuda& exec, Index pieces, int threads, int waves) {
  const Index resident = Index{exec.concurrency()} / threads;
  return std::clamp<Index>(pieces, 1, std::min<Index>(resident * waves, Cuda::max_reduction_blocks));
}

}  // namespace portbench::detail
