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

/// Where the blocks of one reduction meet.
template <class R, class Sink>
struct GridTotal {
  using Value = R::value_type;

  /// The count of finished blocks has a cache line to itself, and is 0 between reductions.
  static constexpr Index most_blocks =
      (Cuda::reduction_scratch_bytes - alignment_bytes) / sizeof(Words<Value>);
  static constexpr unsigned most_counted_blocks = 512;

  /// Every thread calls it, as the last thing that its kernel does.
  __device__ void add(Value value) const {
    value = reduce_block(value, reducer);
    if (threadIdx.x >= warp_lanes) return;
    if (gridDim.x > 1) {
      if (threadIdx.x == 0) totals()[blockIdx.x] = Words<Value>::of(value);
      if (gridDim.x > most_counted_blocks || !is_last_to_finish()) return;
      value = reduce_warp(own_totals<warp_lanes, 4>(gridDim.x), reducer);
    }
    if (threadIdx.x == 0) sink(value);
  }

  /// For a block's first warp. If it is true, the warp sees the totals of all blocks.
  __device__ bool is_last_to_finish() const {
    unsigned finished = 0;
    if (threadIdx.x == 0) {
      asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                   : "=r"(finished)
                   : "l"(scratch), "r"(gridDim.x - 1)
                   : "memory");
    }
    __syncwarp();
    return __shfl_sync(~0U, finished, 0) == gridDim.x - 1;
  }

  /// One thread's part of the blocks' totals. It loads a batch before it joins any.
  template <int Threads, int Batch>
  __device__ Value own_totals(int blocks) const {
    Value total = reducer.identity();
#pragma unroll 1
    for (int first = static_cast<int>(threadIdx.x); first < blocks; first += Batch * Threads) {
      Words<Value> loaded[Batch];
#pragma unroll
      for (int n = 0; n < Batch; ++n) loaded[n] = totals()[min(first + n * Threads, blocks - 1)];
#pragma unroll
      for (int n = 0; n < Batch; ++n) {
        if (first + n * Threads < blocks) total = reducer.join(total, loaded[n].value());
      }
    }
    return total;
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
    join_totals_kernel(int blocks, const __grid_constant__ Total grid) {
  constexpr int batch = std::clamp<int>(128 / sizeof(typename Total::Value), 1, 16);
  const auto total =
      reduce_block(grid.template own_totals<max_block_threads, batch>(blocks), grid.reducer);
  if (threadIdx.x == 0) grid.sink(total);
}

/// `start(grid)` launches so many blocks, whose threads end with `grid.add`.
template <class R, class Sink, class Start>
void reduce_grid(const Cuda& exec, const R& reducer, const Sink& sink, Index blocks,
                 const Start& start) {
  using Total = GridTotal<R, Sink>;
  exec.with_reduction_scratch([&](void* scratch) {
    const Total grid{scratch, reducer, sink};
    start(grid);
    if (blocks > Total::most_counted_blocks) {
      launch(exec, join_totals_kernel<Total>, 1, max_block_threads, static_cast<int>(blocks), grid);
    }
  });
}

/// Launches `kernel(arguments..., grid)`.
template <class R, class Sink, class... Parameters, class... Arguments>
void reduce_grid(const Cuda& exec, const R& reducer, const Sink& sink,
                 void (*kernel)(Parameters...), Index blocks, BlockShape block,
                 const Arguments&... arguments) {
  reduce_grid(exec, reducer, sink, blocks, [&](const GridTotal<R, Sink>& grid) {
    launch(exec, kernel, std::max<Index>(blocks, 1), block, arguments..., grid);
  });
}

}  // namespace portbench::detail
