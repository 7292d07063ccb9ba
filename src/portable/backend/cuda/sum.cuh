#pragma once

#include "portbench/portable/backend/cuda/grid_reduce.cuh"
#include "portbench/portable/backend/cuda/transform.cuh"
#include "portbench/portable/reducers.hpp"

// Sums over whole views on a GPU.
namespace portbench::detail {

inline constexpr int sum_threads = 1024;

template <class T, std::size_t Count, class Term, class Sink>
__global__ void __launch_bounds__(sum_threads, 2)
    sum_packed_kernel(PackedRange range, std::array<const T*, Count> inputs, Term unresolved,
                      Cuda::ReductionScratch scratch, Sink sink) {
  constexpr int batch = 2;
  const auto term = resolve(unresolved);
  double total = 0;
  const Index step = Index{gridDim.x} * (batch * sum_threads);
#pragma unroll 1
  for (Index first = Index{blockIdx.x} * (batch * sum_threads) + threadIdx.x; first < range.packs;
       first += step) {
    PackedInputs<T, Count> loaded[batch];
#pragma unroll
    for (int n = 0; n < batch; ++n) {
      if (first + n * sum_threads < range.packs) loaded[n].load(inputs, range, first + n * sum_threads);
    }
#pragma unroll
    for (int n = 0; n < batch; ++n) {
      if (first + n * sum_threads >= range.packs) continue;
#pragma unroll
      for (int lane = 0; lane < Pack<T>::width; ++lane) total += loaded[n].apply(term, lane);
    }
  }
  if (blockIdx.x == 0 && static_cast<int>(threadIdx.x) < range.loose) {
    total += apply_loose(term, inputs, range.loose_position<T>(static_cast<int>(threadIdx.x)));
  }
  finish_reduction(total, Sum<double>{}, scratch, sink);
}

template <bool Atomic, class U, class T, std::size_t Count, class Term, class Sink>
__global__ void __launch_bounds__(block_threads)
    sum_strided_kernel(const __grid_constant__ StridedOffsets<U, Count> walk,
                       std::array<const T*, Count> inputs, Term unresolved,
                       Cuda::ReductionScratch scratch, Sink sink) {
  constexpr int batch = strided_batch<T>;
  const auto term = resolve(unresolved);
  double total = 0;
  const U step = U{gridDim.x} * (batch * block_threads);
#pragma unroll 1
  for (U first = U{blockIdx.x} * (batch * block_threads) + threadIdx.x; first < walk.size;
       first += step) {
    const auto offsets = walk.template at<batch>(first, block_threads);
    std::array<T, Count> values[batch];
#pragma unroll
    for (int n = 0; n < batch; ++n) {
      if (first + n * block_threads >= walk.size) continue;
#pragma unroll
      for (std::size_t k = 0; k < Count; ++k) values[n][k] = load<Atomic>(inputs[k] + offsets[n][k]);
    }
#pragma unroll
    for (int n = 0; n < batch; ++n) {
      if (first + n * block_threads < walk.size) total += call_with<Count>(term, values[n]);
    }
  }
  finish_reduction(total, Sum<double>{}, scratch, sink);
}

template <bool Atomic, class U, class T, std::size_t Count, class Term, class Sink>
void sum_strided(const Cuda& exec, const Walk& walk, const std::array<const T*, Count>& inputs,
                 const Term& term, const Sink& sink) {
  const Index pieces = divide_up(walk.size, Index{strided_batch<T>} * block_threads);
  launch(exec, sum_strided_kernel<Atomic, U, T, Count, Term, Sink>,
         reduction_blocks(exec, pieces, block_threads, 8), block_threads,
         StridedOffsets<U, Count>(walk), inputs, term, exec.reduction_scratch(), sink);
}

template <bool Atomic, class T, std::size_t Count, class Term, class Sink>
__attribute__((noinline)) void sum_elements(const Cuda& exec, const Walk& walk, const std::array<const T*, Count>& inputs,
                  const Term& term, const Sink& sink) {
  if constexpr (!Atomic && Packable<T>) {
    if (const auto range = packed_range<T>(walk, inputs[0], inputs)) {
      launch(exec, sum_packed_kernel<T, Count, Term, Sink>,
             reduction_blocks(exec, divide_up(range->packs, 2 * sum_threads), sum_threads, 1),
             sum_threads, *range, inputs, term, exec.reduction_scratch(), sink);
      return;
    }
  }
  if (is_narrow(walk)) {
    sum_strided<Atomic, std::uint32_t>(exec, walk, inputs, term, sink);
  } else {
    sum_strided<Atomic, std::uint64_t>(exec, walk, inputs, term, sink);
  }
}

}  // namespace portbench::detail
