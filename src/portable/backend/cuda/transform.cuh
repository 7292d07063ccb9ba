#pragma once

#include "portbench/portable/backend/cuda/boxes.cuh"
#include "portbench/portable/backend/cuda/launch.cuh"
#include "portbench/portable/backend/cuda/offsets.cuh"
#include "portbench/portable/backend/cuda/packs.cuh"
#include "portbench/portable/detail/element.hpp"

// Element-wise updates on a GPU.
namespace portbench::detail {

/// Two of these blocks fit a multiprocessor, and leave a third of it empty. Past the cache of an
/// H200 that was 1% faster than a full one for three separate arrays, but 13% slower for axpby.
inline constexpr int sparse_block_threads = 704;
inline constexpr Index sparse_from_packs = Index{1} << 22U;

/// One pack a thread; the first threads also take the loose elements. Two packs a thread were 0.3%
/// slower on an H100, cache hints gained nothing, and blocks of 1024 lost 4% on an H200.
template <class T, std::size_t Count, class F>
__global__ void __launch_bounds__(Count == 2 ? sparse_block_threads : block_threads)
    transform_packed_kernel(PackedRange range, T* output, std::array<const T*, Count> inputs,
                            F unresolved) {
  const auto function = resolve(unresolved);
  const Index thread = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (thread < range.packs) {
    PackedInputs<T, Count> loaded;
    loaded.template load<false>(inputs, range, thread);
    Pack<T> result;
#pragma unroll
    for (int lane = 0; lane < Pack<T>::width; ++lane) {
      result.values[lane] = loaded.apply(function, lane);
    }
    reinterpret_cast<Pack<T>*>(output + range.head)[thread] = result;
  }
  if (thread < range.loose) {
    const Index position = range.loose_position<T>(static_cast<int>(thread));
    output[position] = apply_loose(function, inputs, position);
  }
}

/// Elements a thread of a strided loop takes, all loaded before the first is used.
template <class T>
inline constexpr int strided_batch = std::clamp<int>(32 / sizeof(T), 1, 8);

template <int Batch, bool Atomic, class U, class T, std::size_t Count, class F>
__global__ void __launch_bounds__(block_threads)
    transform_strided_kernel(const __grid_constant__ StridedOffsets<U, Count + 1> walk, bool ragged,
                             T* output, std::array<const T*, Count> inputs, F unresolved) {
  const auto function = resolve(unresolved);
  const U first = U{blockIdx.x} * (Batch * block_threads) + threadIdx.x;
  const auto offsets = walk.template at<Batch>(first, block_threads);
  std::array<T, Count> values[Batch];
#pragma unroll
  for (int n = 0; n < Batch; ++n) {
    if (first + n * block_threads >= walk.size) continue;
#pragma unroll
    for (std::size_t k = 0; k != Count; ++k)
      values[n][k] = load<Atomic>(inputs[k] + offsets[n][k + 1]);
  }
  if (ragged) {
#pragma unroll
    for (int n = 0; n < Batch; ++n) {
      const U position = first + n * block_threads;
      if (position < walk.size && walk.is_at_end_of_row(position)) {
        asm volatile("prefetch.global.L2 [%0];" ::"l"(output + offsets[n][0]));
      }
    }
  }
#pragma unroll
  for (int n = 0; n < Batch; ++n) {
    if (first + n * block_threads >= walk.size) continue;
    store<Atomic, T>(output + offsets[n][0], call_with<Count>(function, values[n]));
  }
}

/// A row that ends inside a 32-byte sector makes the cache read that sector before it can write it.
/// On an H200, asking for it along with the inputs gained up to 28%. It lost up to 5% where a row
/// reads 1 KiB or more, and for two inputs of doubles.
template <class T, std::size_t Count>
bool prefetches_row_ends(const Walk& walk, const T* output) {
  constexpr std::size_t read_bytes = Count * sizeof(T);
  const auto bytes = reinterpret_cast<std::uintptr_t>(output) | walk.extents[0] * sizeof(T) |
                     walk.strides[0][1] * sizeof(T);
  return walk.rank > 1 && bytes % sector_bytes != 0 && read_bytes < 16 &&
         walk.extents[0] * read_bytes < 1024;
}

template <int Batch, bool Atomic, class U, class T, std::size_t Count, class F>
void transform_strided(const Cuda& exec, const Walk& walk, bool in_place, T* output,
                       const std::array<const T*, Count>& inputs, const F& function) {
  const bool ragged = !in_place && prefetches_row_ends<T, Count>(walk, output);
  launch(exec, transform_strided_kernel<Batch, Atomic, U, T, Count, F>,
         divide_up(walk.size, Index{Batch} * block_threads), block_threads,
         StridedOffsets<U, Count + 1>(walk), ragged, output, inputs, function);
}

template <class Tuning, class T, std::size_t Count, class F>
__global__ void __launch_bounds__(Tuning::threads, Tuning::blocks)
    transform_boxes_kernel(const __grid_constant__ BoxedInputs<T, Count> inputs, F unresolved) {
  const auto function = resolve(unresolved);
  const std::uint32_t spacing = inputs.loops.writing.spacing;
  visit_box<Tuning>(
      inputs, blockIdx.x,
      [&](T* to, const auto& values) {
        Pack<T> result;
#pragma unroll
        for (int lane = 0; lane < Pack<T>::width; ++lane)
          result.values[lane] = call_with<Count>(function, values(lane));
        if (spacing == 1) {
          uint4 bits;
          memcpy(&bits, &result, pack_bytes);
          *reinterpret_cast<uint4*>(to) = bits;
          return;
        }
#pragma unroll
        for (int lane = 0; lane < Pack<T>::width; ++lane) to[lane * spacing] = result.values[lane];
      },
      [&](T* to, const auto& values) { *to = call_with<Count>(function, values); });
}

/// For operands of `size` elements each, without gaps and in one order. False if it does nothing.
template <class T, std::size_t Count, class F>
bool transform_dense(const Cuda& exec, Index size, T* output,
                     const std::array<const T*, Count>& inputs, const F& function) {
  if constexpr (Packable<T>) {
    if (const auto range = packed_range<T>(size, output, inputs)) {
      const bool sparse = Count == 2 && range->packs >= sparse_from_packs &&
                          std::ranges::find(inputs, output) == inputs.end();
      const int threads = sparse ? sparse_block_threads : block_threads;
      launch(exec, transform_packed_kernel<T, Count, F>,
             divide_up(std::max<Index>(range->packs, range->loose), threads), threads, *range,
             output, inputs, function);
      return true;
    }
  }
  return false;
}

template <bool Atomic, class T, std::size_t Count, class F>
__attribute__((noinline)) void transform_elements(const Cuda& exec, const Walk& walk, T* output,
                                                  const std::array<const T*, Count>& inputs,
                                                  const F& function) {
  const bool in_place = std::ranges::find(inputs, output) != inputs.end();
  if constexpr (!Atomic) {
    if (walk.is_contiguous() && transform_dense(exec, walk.size, output, inputs, function)) return;
  }
  if constexpr (!Atomic && Boxable<T> && Count > 0) {
    using Tuning = BoxTuning<T, Count, false>;
    if (const auto boxed =
            BoxedInputs<T, Count>::template plan<Tuning>(exec, walk, output, inputs)) {
      return launch(exec, transform_boxes_kernel<Tuning, T, Count, F>, boxed->loops.grid.boxes,
                    boxed->block(), *boxed, function);
    }
  }
  // On an H100, two inputs of doubles were up to 10% faster at two elements a thread than at four,
  // and doubles with gaps between them 3% faster at one. So were short rows of three separate
  // arrays, on an H200.
  constexpr bool doubles = sizeof(T) == 8 && !Atomic;
  constexpr int batch = doubles && Count > 1 ? 2 : strided_batch<T>;
  constexpr int gapped_batch = doubles && Count > 0 ? 1 : batch;
  const bool short_rows = Count > 1 && !in_place && walk.extents[0] < 128;
  if (!is_narrow(walk)) {
    transform_strided<batch, Atomic, std::uint64_t>(exec, walk, in_place, output, inputs, function);
  } else if (walk.has_unit_rows() && !short_rows) {
    transform_strided<batch, Atomic, std::uint32_t>(exec, walk, in_place, output, inputs, function);
  } else {
    transform_strided<gapped_batch, Atomic, std::uint32_t>(exec, walk, in_place, output, inputs,
                                                           function);
  }
}

}  // namespace portbench::detail
