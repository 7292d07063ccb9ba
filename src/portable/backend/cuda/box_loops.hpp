#pragma once

#include <cstdint>
#include <optional>

#include "portbench/portable/detail/divider.hpp"
#include "portbench/portable/detail/walk.hpp"

// The plan of a loop over operands whose dimensions lie in different orders. A block reads a box of
// the crossing operand by rows, and scatters it into shared memory. There it lies in runs in the
// first operand's order, and meets the other operands in aligned packs. Lengths are in elements.
namespace portbench::detail {

inline constexpr std::size_t sector_bytes = 32;
inline constexpr std::size_t pack_bytes = 16;
inline constexpr std::size_t word_bytes = 4;  ///< narrower elements are read as words

/// Some of a box's dimensions, fastest first.
struct BoxAxes {
  enum class Role : std::uint32_t { whole, down, across };

  /// It may step over several indices at once, and its last step then moves back to fit.
  struct Axis {
    Divider<std::uint32_t> steps;
    std::uint32_t step;
    std::uint32_t last;
    std::uint32_t stride;
    std::uint32_t shared_stride;  ///< in bytes
    Role role;
  };

  int rank = 0;
  std::uint32_t size = 1;
  std::array<Axis, max_rank> axes;
};

/// Dimensions that are numbered as one.
template <class Stride>
struct DimensionGroup {
  struct Member {
    Divider<std::uint32_t> extent;
    Stride stride;
  };

  int rank = 0;
  std::array<Member, max_rank - 1> members;
};

/// Of the crossing operand, and of the first.
struct StridePair {
  Index read;
  Index written;

  friend bool operator==(const StridePair&, const StridePair&) = default;
};

/// Along it, each box owns `step` indices, and may hold a `halo` before them.
struct CutDimension {
  std::uint32_t extent = 1;
  std::uint32_t step = 1;
  std::uint32_t halo = 0;
  std::uint32_t boxes = 1;
  StridePair strides{};
  DimensionGroup<std::uint32_t> group;  ///< in the operand in which its stride is 0
};

struct BoxGrid {
  CutDimension down;
  CutDimension across;
  DimensionGroup<StridePair> others;  ///< of which a box has one index
  Divider<std::uint32_t> across_boxes;
  std::uint32_t stripe;  ///< boxes along `down` that run before the next ones along `across`
  Divider<std::uint32_t> stripe_boxes;
  std::array<Divider<std::uint32_t>, 2> stripe_lengths;  ///< of the others, and of the last
  std::uint32_t boxes;
};

/// A group of threads reads a batch of rows, and each of them keeps to one word of a row.
struct BoxReading {
  BoxAxes columns;
  BoxAxes rows;
  Divider<std::uint32_t> group_threads;
  std::uint32_t groups;
  std::uint32_t slots;  ///< in the table of rows: a batch for each group

  /// Rows may start inside a word. Each then has one more thread, and so may each warp, which only
  /// loads for its neighbour.
  bool has_shifts;
  std::uint32_t lanes;  ///< of a warp, without that one

  /// Threads that are 2^this words apart would meet in one bank, so they take their words' elements
  /// in different orders.
  std::uint32_t turn_shift;

  /// The rows follow the runs, so that squares of narrow elements can be stored as words.
  bool has_squares;
  Divider<std::uint32_t> rows_a_run;  ///< rounded up to whole squares
  std::uint32_t last_square;          ///< its first slot
};

struct BoxWriting {
  BoxAxes runs;
  std::uint32_t run;
  std::uint32_t run_step;  ///< for one index of `down`, or 0 if runs end before that dimension
  std::uint32_t spacing;   ///< of a run's elements in the first operand
  bool has_loose_ends;     ///< a run may start or end inside a pack
  Divider<std::uint32_t> slots_a_run;
  std::uint32_t slots;  ///< each for a pack
};

struct BoxLoops {
  /// The bytes of the tables' entries.
  static constexpr Index row_bytes = 8;
  static constexpr Index run_bytes = 18;

  BoxGrid grid;
  BoxReading reading;
  BoxWriting writing;
  int crossing;  ///< that operand's number in the walk
  int threads;
  std::uint32_t element_bytes;  ///< of all that shared memory holds, before the tables
  std::uint32_t shared_bytes;
};

/// What a kernel tells the planner of itself.
struct BoxRoom {
  Index element_bytes;
  Index most_threads;
  Index batch;   ///< rows that a thread reads
  Index stripe;  ///< at most
  Index multiprocessors;

  friend bool operator==(const BoxRoom&, const BoxRoom&) = default;
};

/// Nothing if a strided loop does as well, or unless all operands but one have the same strides.
/// `operands` has their addresses, in the walk's order.
std::optional<BoxLoops> plan_box_loops(const Walk& walk, const BoxRoom& room,
                                       const std::array<const void*, max_operands>& operands);

}  // namespace portbench::detail
