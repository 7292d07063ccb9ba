#pragma once

#include "portbench/portable/backend/cuda/box_loops.hpp"
#include "portbench/portable/backend/cuda/launch.cuh"

// The copy for extents that are too thin for tiles. All boxes have one shape, so a thread finds the
// offsets of its words once, and adds each box's corner to them. Elements of 1 and 2 bytes move as
// 32-bit words, and only shared memory is read by element.
namespace portbench::detail {

inline constexpr int box_threads = 384;
inline constexpr int box_blocks_resident = 2;
inline constexpr int word_batch = 8;  // their lengths share 32 bits
inline constexpr int box_words = box_threads * word_batch;

template <class T>
using BoxWord = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

/// Keeps the compiler from moving what a loop derives from `value` out of that loop, into more
/// registers than a thread has.
__device__ inline std::uint32_t anew(std::uint32_t value) {
  asm volatile("" : "+r"(value));
  return value;
}

/// Where the element at some position of a box lies.
struct BoxPlace {
  std::uint32_t offset = 0;
  std::uint32_t in_shared = 0;
};

/// For the positions `position(0)` to `position(Count - 1)`.
template <int Count, class Position>
__device__ std::array<BoxPlace, Count> places_in_box(
    const std::array<BoxLoops::Axis, max_rank>& axes, int rank, const Position& position) {
  std::array<BoxPlace, Count> places{};
  std::uint32_t rest[Count];
#pragma unroll
  for (int n = 0; n < Count; ++n) rest[n] = position(n);
#pragma unroll 1
  for (int d = 0; d < rank; ++d) {
    const BoxLoops::Axis axis = axes[d];
#pragma unroll
    for (int n = 0; n < Count; ++n) {
      const std::uint32_t index = axis.side.split(rest[n]);
      places[n].offset += index * axis.stride;
      places[n].in_shared += index * axis.shared_stride;
    }
  }
  return places;
}

struct BoxCorner {
  Index read = 0;
  Index written = 0;

  __device__ BoxCorner(const BoxLoops& loops, std::uint32_t box) {
#pragma unroll 1
    for (int d = 0; d < loops.grid_rank; ++d) {
      const BoxLoops::GridAxis& axis = loops.grid[d];
      const Index start = std::min(axis.count.split(box) * axis.side, axis.last_start);
      read += start * axis.read_stride;
      written += start * axis.written_stride;
    }
  }
};

/// The words of a box's runs. The last of a run may be short.
template <class T>
struct RunWords {
  static constexpr std::uint32_t width = sizeof(T) < 4 ? 4 / sizeof(T) : 1;

  RunWords(std::uint32_t its_run, std::uint32_t volume)
      : run(its_run), count(volume / run * divide_up(run, width)), in_run(divide_up(run, width)) {}

  /// The position in the box of a word's first element.
  __device__ std::uint32_t position(std::uint32_t word) const {
    const std::uint32_t within = in_run.split(word);
    return word * run + within * width;
  }

  /// How many bytes of its run lie before a word, and how many from its start on.
  __device__ uint2 bytes_around(std::uint32_t word) const {
    if (word >= count) return {0, 0};
    const std::uint32_t before = in_run.split(word) * sizeof(BoxWord<T>);
    return {before, run * std::uint32_t{sizeof(T)} - before};
  }

  std::uint32_t run;
  std::uint32_t count;
  Divider<std::uint32_t> in_run;
};

__device__ inline std::uint32_t own_word(int n) { return threadIdx.x + n * box_threads; }

__device__ inline std::uint32_t misalignment(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) % 4;
}

/// A thread's words of the source, on their way to shared memory.
template <class T, bool Aligned>
class WordReader {
 public:
  __device__ WordReader(const BoxLoops& loops, const RunWords<T>& words) {
    const auto places = places_in_box<word_batch>(
        loops.read, loops.rank, [&](int n) { return words.position(own_word(n)); });
#pragma unroll
    for (int n = 0; n < word_batch; ++n) {
      offsets_[n] = places[n].offset;
      lengths_ |= min(words.bytes_around(own_word(n)).y, 4U) << (4 * n);
    }
  }

  /// Reads only aligned words that hold a byte of the run.
  __device__ void start(const T* corner) {
    corner_ = corner;
#pragma unroll
    for (int n = 0; n < word_batch; ++n) {
      const std::uint32_t length = anew(lengths_) >> (4 * n) & 7U;
      const auto* const first = reinterpret_cast<const std::byte*>(corner + anew(offsets_[n]));
      const std::uint32_t shift = Aligned ? 0 : misalignment(first);
      const auto* const aligned = reinterpret_cast<const BoxWord<T>*>(first - shift);
      if (length > 0) low_[n] = __ldg(aligned);
      if (!Aligned && shift + length > 4) high_[n] = __ldg(aligned + 1);
    }
  }

  __device__ BoxWord<T> word(int n) const {
    if constexpr (Aligned) {
      return low_[n];
    } else {
      return __funnelshift_r(low_[n], high_[n], 8 * misalignment(corner_ + anew(offsets_[n])));
    }
  }

 private:
  const T* corner_ = nullptr;
  std::uint32_t offsets_[word_batch];
  std::uint32_t lengths_ = 0;  // in bytes, 4 bits each
  BoxWord<T> low_[word_batch] = {};
  BoxWord<T> high_[word_batch] = {};
};

/// Gathers a thread's words of the destination from shared memory.
template <class T, bool Aligned>
class WordWriter {
 public:
  __device__ WordWriter(const BoxLoops& loops, const RunWords<T>& words) {
    const std::uint32_t lane = threadIdx.x % warp_lanes;
#pragma unroll
    for (int n = 0; n < word_batch; ++n) {
      const uint2 around = words.bytes_around(own_word(n));
      const std::uint32_t first = words.position(own_word(n));
      const auto places =
          places_in_box<width>(loops.written, loops.rank, [&](int k) { return first + k; });
      offsets_[n] = places[0].offset;
      lengths_ |= min(around.y, 4U) << (4 * n);
      joins_ |= (lane > 0 && around.x > 0 && around.y >= 4 ? 1U : 0U) << (2 * n);
      joins_ |= (lane + 1 < warp_lanes && around.y >= 8 ? 2U : 0U) << (2 * n);
#pragma unroll
      for (int k = 0; k < width; ++k) {
        const std::uint32_t at = places[k].in_shared;
        const std::uint32_t padded = at + (at / width >> loops.pad_shift) * width;
        in_shared_[n][k / 2] |= padded * std::uint32_t{sizeof(T)} << (k % 2 * 16);
      }
    }
  }

  __device__ void write(const void* shared, T* corner) const {
#pragma unroll
    for (int n = 0; n < word_batch; ++n) {
      BoxWord<T> word = 0;
#pragma unroll
      for (int k = 0; k < width; ++k) {
        const std::uint32_t byte =
            width == 1 ? in_shared_[n][0] : anew(in_shared_[n][k / 2]) >> (k % 2 * 16) & 0xFFFFU;
        const T value = *reinterpret_cast<const T*>(static_cast<const std::byte*>(shared) + byte);
        word |= BoxWord<T>{value} << (8 * sizeof(T) * k);
      }
      T* const to = corner + anew(offsets_[n]);
      const std::uint32_t length = anew(lengths_) >> (4 * n) & 7U;
      if constexpr (Aligned) {
        if (length > 0) *reinterpret_cast<BoxWord<T>*>(to) = word;
      } else {
        write_shifted(to, word, length, anew(joins_) >> (2 * n));
      }
    }
  }

 private:
  static constexpr int width = RunWords<T>::width;

  /// A lane writes the aligned word that starts in its own, with the next lane's first bytes. What
  /// no such word covers goes by element.
  __device__ static void write_shifted(T* to, std::uint32_t word, std::uint32_t length,
                                       std::uint32_t joins) {
    const std::uint32_t next = __shfl_down_sync(~0U, word, 1);
    const std::uint32_t head = -misalignment(to) % 4;
    const bool is_whole = (joins & 2U) != 0 || (head == 0 && length == 4);
    if (is_whole)
      *reinterpret_cast<std::uint32_t*>(&to[head / sizeof(T)]) =
          __funnelshift_r(word, next, 8 * head);
    const std::uint32_t first = (joins & 1U) != 0 ? head : 0;
    const std::uint32_t end = is_whole ? head : length;
#pragma unroll
    for (std::uint32_t byte = 0; byte < 4; byte += sizeof(T)) {
      if (byte >= first && byte < end) to[byte / sizeof(T)] = static_cast<T>(word >> (8 * byte));
    }
  }

  std::uint32_t offsets_[word_batch];
  std::uint32_t in_shared_[word_batch][(width + 1) / 2] = {};  // in bytes, 16 bits each
  std::uint32_t lengths_ = 0;
  std::uint32_t joins_ = 0;  // 2 bits each: with the lane before, and with the lane after
};

/// Boxes that overlap write the same values twice.
template <class T, bool Aligned>
__global__ void __launch_bounds__(box_threads, box_blocks_resident)
    copy_boxes_kernel(const __grid_constant__ BoxLoops loops, RunWords<T> read_words,
                      RunWords<T> written_words, T* output, const T* input) {
  __shared__ BoxWord<T> shared[box_words + box_words / 16];
  const WordWriter<T, Aligned> writer(loops, written_words);
  WordReader<T, Aligned> reader(loops, read_words);

  const std::uint32_t member = blockIdx.x % loops.team;
  std::uint32_t box = (blockIdx.x - member) * loops.boxes_a_block + member;
  const std::uint32_t end = min(box + loops.boxes_a_block * loops.team, loops.boxes);
  if (box >= end) return;
  BoxCorner corner(loops, box);
  reader.start(input + corner.read);
  while (box < end) {
#pragma unroll
    for (int n = 0; n < word_batch; ++n)
      shared[own_word(n) + (own_word(n) >> anew(loops.pad_shift))] = reader.word(n);
    __syncthreads();
    T* const to = output + corner.written;
    box += loops.team;
    if (box < end) {
      corner = BoxCorner(loops, box);
      reader.start(input + corner.read);
    }
    writer.write(shared, to);
    __syncthreads();
  }
}

/// False if it does nothing.
template <class T>
bool copy_boxes(const Cuda& exec, const Walk& walk, T* output, const T* input) {
  constexpr Index width = RunWords<T>::width;
  const auto loops = plan_box_loops(
      walk, {sizeof(T), box_words * width, width, box_blocks_resident * exec.multiprocessors()});
  if (!loops) return false;
  const auto starts =
      reinterpret_cast<std::uintptr_t>(output) | reinterpret_cast<std::uintptr_t>(input);
  const bool aligned = loops->is_word_aligned && starts % 4 == 0;
  launch(exec, aligned ? copy_boxes_kernel<T, true> : copy_boxes_kernel<T, width == 1>,
         loops->blocks(), box_threads, *loops, {loops->read_run, loops->volume},
         {loops->written_run, loops->volume}, output, input);
  return true;
}

}  // namespace portbench::detail
