#pragma once

#include "portbench/portable/backend/cuda/grid_reduce.cuh"
#include "portbench/portable/backend/cuda/transform.cuh"
#include "portbench/portable/detail/boxing.hpp"
#include "portbench/portable/reducers.hpp"

// Sums over whole views on a GPU. A block takes one piece and ends, unless there are more pieces
// than the scratch memory holds totals. Blocks start in order, so the reads sweep through memory
// together: on an H100 that is 2% faster than resident blocks that loop, and drift apart.
namespace portbench::detail {

/// 64 bytes a thread. With 128 the sum was 0.5% slower.
template <std::size_t Inputs>
inline constexpr int sum_batch = Inputs == 1 ? 4 : 2;

/// Up to here resident blocks loop instead. That needs one kernel, and each multiprocessor returns
/// to the data that its own side of the cache holds.
inline constexpr Index most_resident_pieces = 4096;

template <class Term, class Sink>
using GridSum = GridTotal<Sum<SumOf<Term>>, Sink>;

template <class T, std::size_t Count, class Term, class Sink>
__global__ void __launch_bounds__(max_block_threads, resident_threads / max_block_threads)
    sum_packed_kernel(PackedRange range, std::array<const T*, Count> inputs, Term unresolved,
                      const __grid_constant__ GridSum<Term, Sink> grid) {
  constexpr int batch = sum_batch<Count>;
  constexpr int piece = batch * max_block_threads;
  const auto term = resolve(unresolved);
  SumOf<Term> total{};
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
  grid.add(total);
}

/// Batches that a block of a strided sum takes in a row, to make up for its own reduction.
inline constexpr int strided_sum_rounds = 4;

template <bool Atomic, class U, class T, std::size_t Count, class Term, class Sink>
__global__ void __launch_bounds__(block_threads)
    sum_strided_kernel(const __grid_constant__ StridedOffsets<U, Count> walk, U piece,
                       std::array<const T*, Count> inputs, Term unresolved,
                       const __grid_constant__ GridSum<Term, Sink> grid) {
  constexpr int batch = strided_batch<T>;
  const auto term = resolve(unresolved);
  SumOf<Term> total{};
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
  grid.add(total);
}

/// A loop over boxes would spill registers. So where there are more boxes than blocks, the kernel
/// runs several times, and each block adds to the total that it left.
template <class Tuning, class T, std::size_t Count, class Term, class Sink>
__global__ void __launch_bounds__(Tuning::threads, Tuning::blocks)
    sum_boxes_kernel(const __grid_constant__ BoxedInputs<T, Count> inputs, std::uint32_t first_box,
                     Term unresolved, const __grid_constant__ GridSum<Term, Sink> grid) {
  const auto term = resolve(unresolved);
  __builtin_assume(inputs.place > 0);  // the first input is the walk's first operand
  SumOf<Term> total{};
  if (first_box + blockIdx.x < inputs.loops.grid.boxes) {
    visit_box<Tuning>(
        inputs, first_box + blockIdx.x,
        [&](const T* /*address*/, const auto& values) {
#pragma unroll
          for (int lane = 0; lane < Pack<T>::width; ++lane)
            total += call_with<Count>(term, values(lane));
        },
        [&](const T* /*address*/, const auto& values) { total += call_with<Count>(term, values); });
  }
  if (first_box > 0 && threadIdx.x == 0) total += grid.totals()[blockIdx.x].value();
  grid.add(total);
}

template <class Tuning, class T, std::size_t Count, class Term, class Sink>
void sum_boxes(const Cuda& exec, const BoxedInputs<T, Count>& inputs, const Term& term,
               const Sink& sink) {
  using Total = GridSum<Term, Sink>;
  static_assert(Total::most_blocks > 2 * Total::most_counted_blocks);
  const Index boxes = inputs.loops.grid.boxes;
  const Index blocks = even_part(boxes, Total::most_blocks, 1);
  reduce_grid(exec, Sum<SumOf<Term>>{}, sink, blocks, [&](const Total& grid) {
    for (Index first = 0; first < boxes; first += blocks) {
      launch(exec, sum_boxes_kernel<Tuning, T, Count, Term, Sink>, blocks, inputs.block(), inputs,
             static_cast<std::uint32_t>(first), term, grid);
    }
  });
}

template <bool Atomic, class U, class T, std::size_t Count, class Term, class Sink>
void sum_strided(const Cuda& exec, const Walk& walk, const std::array<const T*, Count>& inputs,
                 const Term& term, const Sink& sink) {
  constexpr Index round = Index{strided_batch<T>} * block_threads;
  const Index piece =
      round * std::max<Index>(strided_sum_rounds,
                              divide_up(walk.size, round * GridSum<Term, Sink>::most_blocks));
  reduce_grid(exec, Sum<SumOf<Term>>{}, sink, sum_strided_kernel<Atomic, U, T, Count, Term, Sink>,
              divide_up(walk.size, piece), block_threads, StridedOffsets<U, Count>(walk),
              static_cast<U>(piece), inputs, term);
}

/// For operands of `size` elements each, without gaps and in one order. False if it does nothing.
template <class T, std::size_t Count, class Term, class Sink>
bool sum_dense(const Cuda& exec, Index size, const std::array<const T*, Count>& inputs,
               const Term& term, const Sink& sink) {
  if constexpr (Packable<T>) {
    if (const auto range = packed_range<T>(size, inputs[0], inputs)) {
      const Index pieces = divide_up(range->packs, Index{sum_batch<Count>} * max_block_threads);
      const Index most_blocks = pieces <= most_resident_pieces
                                    ? exec.concurrency() / max_block_threads
                                    : GridSum<Term, Sink>::most_blocks;
      reduce_grid(exec, Sum<SumOf<Term>>{}, sink, sum_packed_kernel<T, Count, Term, Sink>,
                  std::min(pieces, most_blocks), max_block_threads, *range, inputs, term);
      return true;
    }
  }
  return false;
}

template <bool Atomic, class T, std::size_t Count, class Term, class Sink>
__attribute__((noinline)) void sum_elements(const Cuda& exec, const Walk& walk,
                                            const std::array<const T*, Count>& inputs,
                                            const Term& term, const Sink& sink) {
  if constexpr (!Atomic) {
    if (walk.is_contiguous() && sum_dense(exec, walk.size, inputs, term, sink)) return;
  }
  if constexpr (!Atomic && Boxable<T> && Count > 1) {
    using Tuning = BoxTuning<T, Count, true>;
    if (const auto boxed =
            BoxedInputs<T, Count>::template plan<Tuning>(exec, walk, nullptr, inputs))
      return sum_boxes<Tuning>(exec, *boxed, term, sink);
  }
  if (is_narrow(walk)) return sum_strided<Atomic, std::uint32_t>(exec, walk, inputs, term, sink);
  sum_strided<Atomic, std::uint64_t>(exec, walk, inputs, term, sink);
}

}  // namespace portbench::detail
