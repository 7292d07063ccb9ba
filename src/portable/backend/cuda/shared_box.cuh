#pragma once

#include "portbench/portable/backend/cuda/box_loops.hpp"

// Where a box lies, and the tables in shared memory that tell a block's threads its rows and runs.
namespace portbench::detail {

/// Where an element of a box lies: in an operand, counted from the box's corner, and in bytes of
/// shared memory.
struct BoxPlace {
  static constexpr std::uint32_t nowhere = UINT32_MAX;

  std::uint32_t offset = 0;
  std::uint32_t shared = 0;
};

/// A box's indices in a dimension that is cut. The last box moves back to fit, and owns only what
/// is new.
struct BoxRange {
  __device__ BoxRange(const CutDimension& cut, std::uint32_t box)
      : start(min(max(box * cut.step, cut.halo), cut.extent - cut.step) - cut.halo),
        first_owned(box * cut.step - start) {}

  __device__ bool is_last(const CutDimension& cut) const {
    return start + first_owned + cut.step >= cut.extent;
  }

  std::uint32_t start;
  std::uint32_t first_owned;  ///< counted from `start`
};

struct BoxCorner {
  BoxRange down;
  BoxRange across;
  StridePair offsets;

  __device__ static BoxCorner of(const BoxGrid& grid, std::uint32_t number) {
    std::uint32_t rest = grid.stripe_boxes.split(number);
    const std::uint32_t first = number * grid.stripe;
    const bool is_last = first + grid.stripe >= grid.down.boxes;
    const BoxRange down(grid.down, first + grid.stripe_lengths[is_last ? 1 : 0].split(rest));
    const BoxRange across(grid.across, grid.across_boxes.split(rest));
    StridePair offsets{};
    const auto add = [&](std::uint32_t index, const StridePair& strides) {
      offsets.read += index * strides.read;
      offsets.written += index * strides.written;
    };
    add(down.start, grid.down.strides);
    add(across.start, grid.across.strides);
#pragma unroll 1
    for (int d = 0; d < grid.others.rank; ++d)
      add(grid.others.members[d].extent.split(rest), grid.others.members[d].stride);
    return {down, across, offsets};
  }
};

enum class RowTable { plain, with_repeats, in_squares };

template <class T>
class SharedBox {
 public:
  static constexpr std::uint32_t bytes = sizeof(T);
  static constexpr std::uint32_t word = bytes < word_bytes ? word_bytes / bytes : 1;
  static constexpr std::uint32_t pack = pack_bytes / bytes;

  /// For narrow elements, a row's place in shared memory is stored times this, plus the bits by
  /// which the row starts inside a word.
  static constexpr std::uint32_t place_scale = word > 1 ? 32 : 1;

  /// In a table `with_repeats`, the bits from here on tell how many indices of a row's slowest
  /// dimension an earlier row has too.
  static constexpr std::uint32_t repeats_shift = 24;

  __device__ explicit SharedBox(const BoxLoops& loops)
      : loops_(loops),
        runs_(&at<Run>(loops.element_bytes)),
        row_offsets_(reinterpret_cast<std::uint32_t*>(runs_ + loops.writing.runs.size + 1)),
        row_places_(row_offsets_ + loops.reading.slots),
        ends_(reinterpret_cast<LooseEnds*>(row_places_ + loops.reading.slots)) {}

  template <class U>
  __device__ static U& at(std::uint32_t place) {
    extern __shared__ __align__(pack_bytes) std::byte box_memory[];
    return *reinterpret_cast<U*>(box_memory + place);
  }

  /// Both pointers are to the box's corner. The run after the last one is empty.
  template <int Batch, RowTable Table>
  __device__ void fill_tables(const BoxCorner& corner, const T* first, const T* crossing) const {
#pragma unroll 1
    for (std::uint32_t slot = blockDim.x - 1 - threadIdx.x; slot < loops_.reading.slots;
         slot += blockDim.x)
      find_row<Table>(slot,
                      Table == RowTable::in_squares
                          ? square_row(slot)
                          : slot % Batch * loops_.reading.groups + slot / Batch,
                      corner, crossing);
#pragma unroll 1
    for (std::uint32_t run = threadIdx.x; run <= loops_.writing.runs.size; run += blockDim.x)
      find_run(run, corner, first);
  }

  /// Of the rows in four slots.
  __device__ std::array<std::uint32_t, 4> row_offsets(std::uint32_t slot) const {
    return four(row_offsets_ + slot);
  }
  __device__ std::array<std::uint32_t, 4> row_places(std::uint32_t slot) const {
    return four(row_places_ + slot);
  }

  /// An idle slot's pack is `nowhere` in shared memory.
  __device__ BoxPlace find_pack(std::uint32_t slot) const {
    const BoxWriting& writing = loops_.writing;
    const std::uint32_t within = writing.slots_a_run.split(slot);
    const Run run = runs_[min(slot, writing.runs.size)];
    const std::uint32_t number = within - run.idle_slots;
    return {run.first.offset + number * (pack * writing.spacing),
            number < run.packs ? run.first.shared + number * pack * bytes : BoxPlace::nowhere};
  }

  /// The 16 bytes from any element on.
  __device__ static uint4 pack_at(std::uint32_t place) {
    const uint4* const pair = &at<uint4>(place / pack_bytes * pack_bytes);
    const uint4 low = pair[0];
    const uint4 high = pair[1];
    std::uint32_t words[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
    for (std::uint32_t step = 2; 4 * step >= bytes; step /= 2) {
#pragma unroll
      for (std::uint32_t k = 0; k < 4 + step; ++k)
        words[k] = (place & 4 * step) != 0 ? words[k + step] : words[k];
    }
    if constexpr (word > 1) {
#pragma unroll
      for (int k = 0; k < 4; ++k) words[k] = __funnelshift_r(words[k], words[k + 1], 8 * place);
    }
    return {words[0], words[1], words[2], words[3]};
  }

  /// Calls `visit(offset, value)` for the thread's share of the elements outside whole packs.
  template <class Visit>
  __device__ void visit_loose(const BoxCorner& corner, const Visit& visit) const {
    const CutDimension& down = loops_.grid.down;
    const bool moves_both_ends =
        down.halo > 0 && corner.down.first_owned > 0 && !corner.down.is_last(down);
    if (!loops_.writing.has_loose_ends || moves_both_ends) return;
#pragma unroll 1
    for (std::uint32_t slot = threadIdx.x; slot < loops_.writing.runs.size * 2 * pack;
         slot += blockDim.x) {
      const LooseEnds ends = ends_[slot / (2 * pack)];
      const int past_head = static_cast<int>(slot % (2 * pack)) - ends.head;
      if (past_head >= ends.tail) continue;
      const Run run = runs_[slot / (2 * pack)];
      const std::uint32_t position = past_head < 0 ? past_head : past_head + run.packs * pack;
      visit(run.first.offset + position * loops_.writing.spacing,
            at<T>(run.first.shared + position * bytes));
    }
  }

 private:
  /// The whole packs of a run, as far as the box owns them.
  struct alignas(16) Run {
    BoxPlace first;
    std::uint32_t idle_slots;  ///< before the first
    std::uint32_t packs;
  };

  /// The elements before and after those packs.
  struct alignas(2) LooseEnds {
    std::uint8_t head;
    std::uint8_t tail;
  };

  static_assert(sizeof(Run) + sizeof(LooseEnds) == BoxLoops::run_bytes &&
                sizeof(BoxPlace) == BoxLoops::row_bytes);

  /// A place, and its indices in the two dimensions that are cut.
  struct Found : BoxPlace {
    std::uint32_t down = 0;
    std::uint32_t across = 0;
    std::uint32_t moved_back = 0;
  };

  __device__ static std::array<std::uint32_t, 4> four(const std::uint32_t* first) {
    const uint4 entries = *reinterpret_cast<const uint4*>(first);
    return {entries.x, entries.y, entries.z, entries.w};
  }

  __device__ static Found find(const BoxAxes& axes, std::uint32_t position) {
    Found found;
#pragma unroll 1
    for (int d = 0; d < axes.rank; ++d) {
      const BoxAxes::Axis& axis = axes.axes[d];
      const std::uint32_t wanted = axis.steps.split(position) * axis.step;
      const std::uint32_t index = min(wanted, axis.last);
      found.moved_back += wanted - index;
      found.offset += index * axis.stride;
      found.shared += index * axis.shared_stride;
      if (axis.role == BoxAxes::Role::down) found.down = index;
      if (axis.role == BoxAxes::Role::across) found.across = index;
    }
    return found;
  }

  __device__ static std::uint32_t offset_in(const DimensionGroup<std::uint32_t>& group,
                                            std::uint32_t index) {
    std::uint32_t offset = 0;
#pragma unroll 1
    for (int d = 0; d < group.rank; ++d)
      offset += group.members[d].extent.split(index) * group.members[d].stride;
    return offset;
  }

  /// A run's last square repeats its last row, and spare slots repeat the last square.
  __device__ std::uint32_t square_row(std::uint32_t slot) const {
    std::uint32_t run = min(slot, loops_.reading.last_square + slot % word);
    const std::uint32_t within = loops_.reading.rows_a_run.split(run);
    return run * loops_.writing.run + min(within, loops_.writing.run - 1);
  }

  template <RowTable Table>
  __device__ void find_row(std::uint32_t slot, std::uint32_t row, const BoxCorner& corner,
                           const T* crossing) const {
    const Found found = find(loops_.reading.rows, min(row, loops_.reading.rows.size - 1));
    const std::uint32_t offset =
        found.offset + offset_in(loops_.grid.down.group, corner.down.start + found.down);
    const auto address = reinterpret_cast<std::uintptr_t>(crossing + offset);
    row_offsets_[slot] = offset;
    std::uint32_t place = found.shared * place_scale + (word > 1 ? address % word_bytes * 8 : 0);
    if (Table == RowTable::with_repeats)
      place += (row < loops_.reading.rows.size ? found.moved_back : 255) << repeats_shift;
    row_places_[slot] = place;
  }

  __device__ void find_run(std::uint32_t number, const BoxCorner& corner, const T* first) const {
    const BoxWriting& writing = loops_.writing;
    const Found found = find(writing.runs, number);
    const std::uint32_t offset =
        found.offset + offset_in(loops_.grid.across.group, corner.across.start + found.across);
    const auto phase =
        static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(first) / bytes) + offset;
    std::uint32_t start = 0;
    std::uint32_t end = writing.run;
    if (writing.run_step > 0) {
      const CutDimension& down = loops_.grid.down;
      const std::uint32_t within_sector = down.halo > 0 ? sector_bytes / bytes - 1 : 0;
      const auto cut_at = [&](std::uint32_t index) {
        return index * writing.run_step - ((phase + index * writing.run_step) & within_sector);
      };
      if (corner.down.first_owned > 0) start = cut_at(corner.down.first_owned);
      if (!corner.down.is_last(down)) end = cut_at(corner.down.first_owned + down.step);
    } else if (found.down < corner.down.first_owned) {
      end = start;
    }
    if (found.across < corner.across.first_owned || number == writing.runs.size) end = start;
    const std::uint32_t head = min(-(phase + start) % pack, end - start);
    start += head;
    runs_[number] = {{offset + start * writing.spacing, found.shared + start * bytes},
                     (phase + start) / pack % 2,
                     (end - start) / pack};
    ends_[number] = {static_cast<std::uint8_t>(head),
                     static_cast<std::uint8_t>((end - start) % pack)};
  }

  const BoxLoops& loops_;
  Run* runs_;
  std::uint32_t* row_offsets_;
  std::uint32_t* row_places_;
  LooseEnds* ends_;
};

/// Keeps the compiler from adding a pointer's parts up again for each element.
template <class T>
__device__ T* opaque(T* pointer) {
  asm("" : "+l"(pointer));
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

}  // namespace portbench::detail
