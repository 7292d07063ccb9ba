#pragma once

#include "portbench/portable/backend/cuda/grid_reduce.cuh"
#include "portbench/portable/backend/cuda/transform.cuh"
#include "portbench/portable/reducers.hpp"

// Sums over whole views on a GPU. A block takes one piece and ends, unless there are more pieces
// than the scratch memory holds totals. Blocks start in order, so the reads sweep through memory
// together: on an H100 that is 2% faster than resident blocks that loop, and drift apart.
namespace portbench::detail {

/// 64 bytes a thread. With 128 the sum was 0.5% slower.
template <std::size_t Inputs>
inline constexpr int sum_batch = Inputs == 1 ? 4 : 2;

template <class T, std::size_t Count, class Term>
__global__ void __launch_bounds__(max_block_threads, 2)
    sum_packed_kernel(PackedRange range, std::array<const T*, Count> inputs, Term unresolved,
                      double* totals) {
  constexpr int batch = sum_batch<Count>;
  constexpr int piece = batch * max_block_threads;
  const auto term = resolve(unresolved);
  double total = 0;
  Index first = Index{blockIdx.x} * piece;
#pragma unroll 1
  for (; first + piece <= range.packs; first += Index{gridDim.x} * piece) {
    PackedInputs<T, Count> loaded[batch];
#pragma unroll
    for (int n = 0; n < batch; ++n)
      loaded[n].template load<true>(inputs, range, first + threadIdx.x + n * max_block_threads);
#pragma unroll
    for (int n = 0; n < batch; ++n) total += loaded[n].sum(term);
  }
#pragma unroll 1
  for (first += threadIdx.x; first < range.packs; first += max_block_threads) {
    PackedInputs<T, Count> loaded;
    loaded.template load<true>(inputs, range, first);
    total += loaded.sum(term);
  }
  if (blockIdx.x == 0 && static_cast<int>(threadIdx.x) < range.loose) {
    total += apply_loose(term, inputs, range.loose_position<T>(static_cast<int>(threadIdx.x)));
  }
  leave_block_total(total, Sum<double>{}, totals);
}

/// Batches that a block of a strided sum takes in a row, to make up for its own reduction.
inline constexpr int strided_sum_rounds = 4;

template <bool Atomic, class U, class T, std::size_t Count, class Term>
__global__ void __launch_bounds__(block_threads)
    sum_strided_kernel(const __grid_constant__ StridedOffsets<U, Count> walk, U piece,
                       std::array<const T*, Count> inputs, Term unresolved, double* totals) {
  constexpr int batch = strided_batch<T>;
  const auto term = resolve(unresolved);
  double total = 0;
  const U end = std::min<U>(walk.size, (blockIdx.x + 1) * piece);
  const auto add = [&]<int Batch>(U first) {
    const auto offsets = walk.template at<Batch>(first, block_threads);
    std::array<T, Count> values[Batch];
#pragma unroll
    for (int n = 0; n < Batch; ++n) {
#pragma unroll
      for (std::size_t k = 0; k < Count; ++k)
        values[n][k] = load<Atomic>(inputs[k] + offsets[n][k]);
    }
#pragma unroll
    for (int n = 0; n < Batch; ++n) total += call_with<Count>(term, values[n]);
  };
  // Narrow elements leave few instructions for each, so whole batches test no bounds.
  U first = blockIdx.x * piece;
#pragma unroll 1
  for (; first + batch * block_threads <= end; first += batch * block_threads)
    add.template operator()<batch>(first + threadIdx.x);
#pragma unroll 1
  for (first += threadIdx.x; first < end; first += block_threads) add.template operator()<1>(first);
  leave_block_total(total, Sum<double>{}, totals);
}

template <bool Atomic, class U, class T, std::size_t Count, class Term>
Index start_strided_sum(const Cuda& exec, const Walk& walk,
                        const std::array<const T*, Count>& inputs, const Term& term, double* totals,
                        Index most_blocks) {
  constexpr Index round = Index{strided_batch<T>} * block_threads;
  const Index piece =
      round * std::max<Index>(strided_sum_rounds, divide_up(walk.size, round * most_blocks));
  const Index blocks = divide_up(walk.size, piece);
  launch(exec, sum_strided_kernel<Atomic, U, T, Count, Term>, blocks, block_threads,
         StridedOffsets<U, Count>(walk), static_cast<U>(piece), inputs, term, totals);
  return blocks;
}

template <bool Atomic, class T, std::size_t Count, class Term, class Sink>
__attribute__((noinline)) void sum_elements(const Cuda& exec, const Walk& walk,
                                            const std::array<const T*, Count>& inputs,
                                            const Term& term, const Sink& sink) {
  reduce_grid(exec, Sum<double>{}, sink, [&](double* totals, Index most_blocks) {
    if constexpr (!Atomic && Packable<T>) {
      if (const auto range = packed_range<T>(walk, inputs[0], inputs)) {
        const Index pieces = divide_up(range->packs, Index{sum_batch<Count>} * max_block_threads);
        const Index blocks = std::clamp<Index>(pieces, 1, most_blocks);
        launch(exec, sum_packed_kernel<T, Count, Term>, blocks, max_block_threads, *range, inputs,
               term, totals);
        return blocks;
      }
    }
    return is_narrow(walk) ? start_strided_sum<Atomic, std::uint32_t>(exec, walk, inputs, term,
                                                                      totals, most_blocks)
                           : start_strided_sum<Atomic, std::uint64_t>(exec, walk, inputs, term,
                                                                      totals, most_blocks);
  });
}

}  // namespace portbench::detail
