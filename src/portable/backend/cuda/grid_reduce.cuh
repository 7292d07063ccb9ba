#pragma once

#include <cstring>

#include "portbench/portable/backend/cuda/launch.cuh"

// A whole grid's reduction, in a fixed order: each block leaves its total, and one block joins
// those by block number. In a small grid that is the last block to finish, which saves a launch. In
// a large one it is a second kernel, since on an H100 counting many short blocks costs more than
// that.
namespace portbench::detail {

inline constexpr int max_block_threads = 1024;

/// A value as 32-bit words, which is what a shuffle moves.
template <class T>
struct alignas(alignof(T) < 4 ? 4 : alignof(T)) Words {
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

/// Thread 0 gets the block's total. A barrier must lie between two calls.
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

/// Where the blocks of one reduction meet.
template <class R, class Sink>
struct GridTotal {
  using Value = R::value_type;

  /// The count of finished blocks has a cache line to itself, and is 0 between reductions.
  static constexpr Index most_blocks =
      (Cuda::reduction_scratch_bytes - alignment_bytes) / sizeof(Words<Value>);
  static constexpr unsigned most_counted_blocks = 1024;

  /// Every thread calls it, as the last thing that its kernel does.
  __device__ void add(Value value) const {
    __shared__ bool is_last;
    value = reduce_block(value, reducer);
    if (gridDim.x > 1) {
      if (threadIdx.x == 0) totals()[blockIdx.x] = Words<Value>::of(value);
      if (gridDim.x > most_counted_blocks) return;
      if (threadIdx.x == 0) {
        __threadfence();
        is_last = atomicInc(static_cast<unsigned*>(scratch), gridDim.x - 1) == gridDim.x - 1;
        if (is_last) __threadfence();
      }
      __syncthreads();
      if (!is_last) return;
      value = join<1>(gridDim.x);
    }
    if (threadIdx.x == 0) sink(value);
  }

  /// Thread 0 gets the total of all blocks.
  template <int Unrolled>
  __device__ Value join(unsigned blocks) const {
    Value total = reducer.identity();
#pragma unroll Unrolled
    for (unsigned block = threadIdx.x; block < blocks; block += blockDim.x)
      total = reducer.join(total, totals()[block].value());
    return reduce_block(total, reducer);
  }

  __device__ Words<Value>* totals() const {
    return reinterpret_cast<Words<Value>*>(static_cast<std::byte*>(scratch) + alignment_bytes);
  }

  void* scratch;
  R reducer;
  Sink sink;
};

template <class Total>
__global__ void __launch_bounds__(max_block_threads)
    join_totals_kernel(unsigned blocks, const __grid_constant__ Total grid) {
  const auto total = grid.template join<16>(blocks);
  if (threadIdx.x == 0) grid.sink(total);
}

/// Launches `kernel(arguments..., grid)`, whose threads end with `grid.add`.
template <class R, class Sink, class... Parameters, class... Arguments>
void reduce_grid(const Cuda& exec, const R& reducer, const Sink& sink,
                 void (*kernel)(Parameters...), Index blocks, BlockShape block,
                 const Arguments&... arguments) {
  using Total = GridTotal<R, Sink>;
  exec.with_reduction_scratch([&](void* scratch) {
    const Total grid{scratch, reducer, sink};
    launch(exec, kernel, std::max<Index>(blocks, 1), block, arguments..., grid);
    if (blocks > Total::most_counted_blocks) {
      launch(exec, join_totals_kernel<Total>, 1, max_block_threads, static_cast<unsigned>(blocks),
             grid);
    }
  });
}

}  // namespace portbench::detail
