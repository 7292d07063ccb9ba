#pragma once

#include <cuda_pipeline_primitives.h>

#include "portbench/portable/backend/cuda/launch.cuh"
#include "portbench/portable/backend/cuda/packs.cuh"
#include "portbench/portable/backend/cuda/shared_box.cuh"

// The loop over boxes for elements of 4 and 8 bytes, with any function of them.
namespace portbench::detail {

template <class T>
concept Boxable = (sizeof(T) == 4 || sizeof(T) == 8) && sizeof(T) == alignof(T);

/// The fastest on an H200, for each number of inputs, of blocks with 128 to 512 threads that read
/// 32 to 128 bytes each.
template <class T, std::size_t Count, bool IsSum>
struct BoxTuning {
  /// The crossing operand then goes to shared memory without passing through registers. A kernel
  /// that also writes loses up to a tenth that way.
  static constexpr bool is_async = IsSum;
  static constexpr int threads = IsSum ? 256 : 512;
  static constexpr int blocks = resident_blocks(threads, IsSum ? 8 : 3 - (Count > 1));
  static constexpr int rows = 64 / sizeof(T);
  static constexpr int packs = IsSum || Count > 2 ? 2 : 4;
  static constexpr int stripe = IsSum && sizeof(T) == 4 ? 1 : 256;
};

/// The operands of a loop over boxes, and its plan.
template <class T, std::size_t Count>
struct BoxedInputs {
  /// A sum has no `output`, and its first input takes that place.
  template <class Tuning>
  static std::optional<BoxedInputs> plan(const Cuda& exec, const Walk& walk, const T* output,
                                         const std::array<const T*, Count>& inputs) {
    const int skipped = output != nullptr ? 1 : 0;
    std::array<const void*, max_operands> operands{output};
    std::ranges::copy(inputs, operands.begin() + skipped);
    const auto loops = plan_box_loops(
        walk, {sizeof(T), Tuning::threads, Tuning::rows, Tuning::stripe, exec.multiprocessors()},
        operands);
    if (!loops) return std::nullopt;
    const int place = loops->crossing - skipped;
    BoxedInputs boxed{*loops, static_cast<const T*>(operands[0]), inputs[place], {},
                      place,  loops->writing.spacing == 1};
    for (int k = 0; k + 1 < int{Count}; ++k) {
      boxed.direct[k] = inputs[k < place ? k : k + 1];
      const auto distance = reinterpret_cast<std::uintptr_t>(boxed.direct[k]) -
                            reinterpret_cast<std::uintptr_t>(boxed.first);
      boxed.are_packed = boxed.are_packed && distance % pack_bytes == 0;
    }
    return boxed;
  }

  BlockShape block() const { return {loops.threads, loops.shared_bytes}; }

  /// The values of all inputs in their order, where `value_of(k)` gives that of `direct[k]`.
  template <class Direct>
  __device__ std::array<T, Count> in_order(T crossed, const Direct& value_of) const {
    std::array<T, Count> values;
    values.fill(crossed);
#pragma unroll
    for (int k = 0; k + 1 < int{Count}; ++k) {
      const T value = value_of(k);
      if (k < place) values[k] = value;
      if (k >= place) values[k + 1] = value;
    }
    return values;
  }

  /// The choice stays outside the batch. Inside it, each load would wait for the one before.
  template <int Batch>
  __device__ void load(const std::array<const T*, Count - 1>& corners,
                       const BoxPlace (&packs)[Batch],
                       std::array<uint4, Count - 1> (&loaded)[Batch]) const {
    const auto for_packs = [&](const auto& read) {
#pragma unroll
      for (int n = 0; n < Batch; ++n) {
#pragma unroll
        for (int k = 0; k + 1 < int{Count}; ++k) {
          if (packs[n].shared != BoxPlace::nowhere)
            loaded[n][k] = read(corners[k] + packs[n].offset);
        }
      }
    };
    if (are_packed)
      return for_packs([](const T* from) { return *reinterpret_cast<const uint4*>(from); });
    for_packs([&](const T* from) {
      constexpr int parts = sizeof(T) / 4;
      const auto word = [&](int k) {
        return reinterpret_cast<const unsigned*>(from +
                                                 k / parts * loops.writing.spacing)[k % parts];
      };
      return uint4{word(0), word(1), word(2), word(3)};
    });
  }

  BoxLoops loops;
  const T* first;  ///< the walk's first operand
  const T* crossing;
  std::array<const T*, Count - 1> direct;  ///< the inputs with the first operand's strides
  int place;                               ///< of the crossing one among the inputs
  bool are_packed;                         ///< their packs start where the first operand's do
};

/// Moves the thread's element of each row in its batch to shared memory.
template <class Tuning, class T>
__device__ void read_rows(const SharedBox<T>& box, const BoxReading& reading, const T* corner) {
  std::uint32_t group = threadIdx.x;
  std::uint32_t rest = reading.group_threads.split(group);
  if (group >= reading.groups) return;
  BoxPlace column;
  std::uint32_t index = 0;
#pragma unroll 1
  for (int d = 0; d < reading.columns.rank; ++d) {
    const BoxAxes::Axis& axis = reading.columns.axes[d];
    index = axis.steps.split(rest);
    column.offset += index * axis.stride;
    column.shared += index * axis.shared_stride;
  }
  const T* const from = opaque(corner + column.offset);
  const auto for_rows = [&](const auto& use) {
#pragma unroll
    for (int n = 0; n < Tuning::rows; n += 4) {
      const auto offsets = box.row_offsets(group * Tuning::rows + n);
      const auto places = box.row_places(group * Tuning::rows + n);
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        // Two copies under way to one place would be a race, even with the same value.
        if (Tuning::is_async && places[k] >= (index + 1) << box.repeats_shift) continue;
        const std::uint32_t row =
            Tuning::is_async ? places[k] % (1U << box.repeats_shift) : places[k];
        use(n + k, box.template at<T>(column.shared + row), from[offsets[k]]);
      }
    }
  };
  if constexpr (Tuning::is_async) {
    for_rows(
        [](int /*n*/, T& to, const T& value) { __pipeline_memcpy_async(&to, &value, sizeof(T)); });
    __pipeline_commit();
  } else {
    T values[Tuning::rows];
    for_rows([&](int n, T& /*to*/, const T& value) { values[n] = value; });
    for_rows([&](int n, T& to, const T& /*value*/) { to = values[n]; });
  }
}

/// Calls `visit_pack(address, values)` and `visit_loose(address, value)` for all that a box owns,
/// with addresses in the first operand. `values(lane)` gives the inputs at one element of the pack.
template <class Tuning, class T, std::size_t Count, class VisitPack, class VisitLoose>
// NOLINTNEXTLINE(readability-function-cognitive-complexity): its steps share a thread's registers
__device__ void visit_box(const BoxedInputs<T, Count>& inputs, std::uint32_t number,
                          const VisitPack& visit_pack, const VisitLoose& visit_loose) {
  const BoxLoops& loops = inputs.loops;
  const SharedBox<T> box(loops);
  const BoxCorner corner = BoxCorner::of(loops.grid, number);
  T* const first = opaque(const_cast<T*>(inputs.first) + corner.offsets.written);
  const T* const crossing = inputs.crossing + corner.offsets.read;
  std::array<const T*, Count - 1> direct;
#pragma unroll
  for (int k = 0; k + 1 < int{Count}; ++k)
    direct[k] = opaque(inputs.direct[k] + corner.offsets.written);
  box.template fill_tables<Tuning::rows,
                           Tuning::is_async ? RowTable::with_repeats : RowTable::plain>(
      corner, first, crossing);
  __syncthreads();

  BoxPlace packs[Tuning::packs];
  std::array<uint4, Count - 1> loaded[Tuning::packs];
  const auto load = [&](std::uint32_t slot) {
#pragma unroll
    for (int n = 0; n < Tuning::packs; ++n)
      packs[n] = box.find_pack(slot + n * blockDim.x + threadIdx.x);
    inputs.load(direct, packs, loaded);
  };
  // The loads of all inputs are under way together.
  constexpr bool loads_first = Count > 1 && !Tuning::is_async;
  if constexpr (loads_first) load(0);
  read_rows<Tuning>(box, loops.reading, crossing);
  if constexpr (!loads_first) load(0);
  if constexpr (Tuning::is_async) __pipeline_wait_prior(0);
  __syncthreads();

#pragma unroll 1
  for (std::uint32_t slot = 0;; load(slot)) {
#pragma unroll
    for (int n = 0; n < Tuning::packs; ++n) {
      if (packs[n].shared == BoxPlace::nowhere) continue;
      const auto crossed = unpacked<T>(box.pack_at(packs[n].shared));
      visit_pack(first + packs[n].offset, [&](int lane) {
        return inputs.in_order(crossed.values[lane],
                               [&](int k) { return unpacked<T>(loaded[n][k]).values[lane]; });
      });
    }
    slot += Tuning::packs * blockDim.x;
    if (slot >= loops.writing.slots) break;
  }
  box.visit_loose(corner, [&](std::uint32_t offset, T crossed) {
    visit_loose(first + offset, inputs.in_order(crossed, [&](int k) { return direct[k][offset]; }));
  });
}

}  // namespace portbench::detail
