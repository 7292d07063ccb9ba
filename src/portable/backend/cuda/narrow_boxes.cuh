#pragma once

#include "portbench/portable/backend/cuda/launch.cuh"
#include "portbench/portable/backend/cuda/shared_box.cuh"

// The copy over boxes for elements of 1 and 2 bytes. One load and one store for each would be more
// than a GPU can issue. So they are read as aligned words, and shifted in registers.
namespace portbench::detail {

// The fastest on an H200 of 16 to 32 words a thread, and 256 to 512 threads.
inline constexpr int narrow_box_threads = 384;
inline constexpr int narrow_box_batch = 28;

/// A thread's word of each row in its batch.
template <class T, bool Squares>
class WordColumn {
 public:
  __device__ explicit WordColumn(const BoxReading& reading) {
    const std::uint32_t lane = threadIdx.x % warp_lanes;
    std::uint32_t group = threadIdx.x / warp_lanes * reading.lanes + lane;
    const std::uint32_t column = reading.group_threads.split(group) * word;
    const bool has_rows = group < reading.groups;
    first_slot_ = has_rows ? group * narrow_box_batch : 0;
    loaded_column_ = min(column, reading.columns.size - 1);
    columns_ =
        has_rows && lane < reading.lanes ? static_cast<int>(reading.columns.size - column) : 0;
    turn_ = (column / word >> reading.turn_shift) % word;
    std::uint32_t rest[word];
#pragma unroll
    for (std::uint32_t k = 0; k < word; ++k) rest[k] = column + (k ^ turn_);
#pragma unroll 1
    for (int d = 0; d < reading.columns.rank; ++d) {
      const BoxAxes::Axis& axis = reading.columns.axes[d];
#pragma unroll
      for (std::uint32_t k = 0; k < word; ++k)
        places_[k] += axis.steps.split(rest[k]) * axis.shared_stride;
    }
  }

  /// Reads only aligned words that hold an element of a row.
  __device__ void move(const SharedBox<T>& box, const T* corner, bool has_shifts) const {
    const T* const from = corner + loaded_column_;
    const std::uint32_t phase = reinterpret_cast<std::uintptr_t>(from) % word_bytes / sizeof(T);
    const auto* const aligned = opaque(reinterpret_cast<const std::uint32_t*>(from - phase));
    std::uint32_t words[narrow_box_batch];
#pragma unroll
    for (int n = 0; n < narrow_box_batch; n += 4) {
      const auto offsets = box.row_offsets(first_slot_ + n);
#pragma unroll
      for (int k = 0; k < 4; ++k) words[n + k] = __ldg(aligned + (offsets[k] + phase) / word);
    }
#pragma unroll
    for (int n = 0; n < narrow_box_batch; n += 4) {
      const auto rows = box.row_places(first_slot_ + n);
      if (has_shifts) {
#pragma unroll
        for (int k = 0; k < 4; ++k)
          words[n + k] =
              __funnelshift_r(words[n + k], __shfl_down_sync(~0U, words[n + k], 1), rows[k]);
      }
#pragma unroll
      for (int k = 0; k < 4; k += Squares ? word : 1)
        store(words + n + k, rows[k] / SharedBox<T>::place_scale);
    }
  }

 private:
  static constexpr std::uint32_t word = SharedBox<T>::word;

  /// Afterwards, word k has the column `k ^ turn_`.
  __device__ void transpose(std::uint32_t* words) const {
    const auto exchange = [&](int a, int b, unsigned even, unsigned odd) {
      const bool swaps = (turn_ & (a ^ b)) != 0;
      const std::uint32_t first = words[a];
      words[a] = __byte_perm(first, words[b], swaps ? odd : even);
      words[b] = __byte_perm(first, words[b], swaps ? even : odd);
    };
#pragma unroll
    for (int k = 0; k < int{word} / 2; ++k) exchange(k, k + word / 2, 0x5410, 0x7632);
    if constexpr (word == 4) {
      exchange(0, 1, 0x6240, 0x7351);
      exchange(2, 3, 0x6240, 0x7351);
    }
  }

  /// A square, or one word by its elements.
  __device__ void store(std::uint32_t* words, std::uint32_t row) const {
    if constexpr (Squares) {
      transpose(words);
    } else {
      *words = __byte_perm(*words, 0, 0x3210U ^ turn_ * std::uint32_t{sizeof(T)} * 0x1111U);
    }
#pragma unroll
    for (std::uint32_t k = 0; k < word; ++k) {
      if (static_cast<int>(k ^ turn_) >= columns_) continue;
      if constexpr (Squares) {
        SharedBox<T>::template at<std::uint32_t>(places_[k] + row) = words[k];
      } else {
        SharedBox<T>::template at<T>(places_[k] + row) =
            static_cast<T>(*words >> (8 * sizeof(T) * k));
      }
    }
  }

  std::uint32_t first_slot_;
  std::uint32_t loaded_column_;
  int columns_;         ///< from the thread's first to the row's end
  std::uint32_t turn_;  ///< Lanes start at different columns, which spreads them over the banks.
  std::uint32_t places_[word] = {};
};

template <class T, bool Squares>
__global__ void __launch_bounds__(narrow_box_threads, resident_blocks(narrow_box_threads, 3))
    copy_narrow_boxes_kernel(const __grid_constant__ BoxLoops loops, T* output, const T* input) {
  constexpr int batch = 4;
  const SharedBox<T> box(loops);
  const BoxCorner corner = BoxCorner::of(loops.grid, blockIdx.x);
  T* const to = opaque(output + corner.offsets.written);
  input += corner.offsets.read;
  box.template fill_tables<narrow_box_batch, Squares ? RowTable::in_squares : RowTable::plain>(
      corner, to, input);
  __syncthreads();
  WordColumn<T, Squares>(loops.reading).move(box, input, loops.reading.has_shifts);
  __syncthreads();
#pragma unroll 1
  for (std::uint32_t first = 0; first < loops.writing.slots; first += batch * blockDim.x) {
    BoxPlace packs[batch];
#pragma unroll
    for (int n = 0; n < batch; ++n) packs[n] = box.find_pack(first + n * blockDim.x + threadIdx.x);
#pragma unroll
    for (const BoxPlace& pack : packs) {
      if (pack.shared != BoxPlace::nowhere)
        *reinterpret_cast<uint4*>(to + pack.offset) = box.pack_at(pack.shared);
    }
  }
  box.visit_loose(corner, [&](std::uint32_t offset, T value) { to[offset] = value; });
}

/// False if it does nothing.
template <class T>
bool copy_narrow_boxes(const Cuda& exec, const Walk& walk, T* output, const T* input) {
  const auto loops = plan_box_loops(
      walk, {sizeof(T), narrow_box_threads, narrow_box_batch, 64, exec.multiprocessors()},
      {output, input});
  if (!loops) return false;
  launch(exec,
         loops->reading.has_squares ? copy_narrow_boxes_kernel<T, true>
                                    : copy_narrow_boxes_kernel<T, false>,
         loops->grid.boxes, {loops->threads, loops->shared_bytes}, *loops, output, input);
  return true;
}

}  // namespace portbench::detail
