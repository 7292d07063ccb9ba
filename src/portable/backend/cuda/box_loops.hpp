#pragma once

#include <cstdint>
#include <optional>

#include "portbench/portable/detail/boxing.hpp"
#include "portbench/portable/detail/divider.hpp"

namespace portbench::detail {

/// A copy's `Boxing` as a kernel reads it. A block keeps one box at a time in shared memory, in the
/// source's order.
struct BoxLoops {
  struct Axis {
    Divider<std::uint32_t> side;
    std::uint32_t stride;         ///< in the array
    std::uint32_t shared_stride;  ///< before padding
  };

  struct GridAxis {
    Divider<std::uint32_t> count;
    Index side;
    Index last_start;
    Index read_stride;
    Index written_stride;
  };

  int rank;
  int grid_rank;
  std::uint32_t volume;
  std::uint32_t read_run;
  std::uint32_t written_run;
  std::uint32_t boxes;
  std::uint32_t boxes_a_block;
  /// So many blocks take boxes in turn. They run at the same time, and so work on neighbours.
  std::uint32_t team;
  std::uint32_t pad_shift;  ///< one word is skipped after every 2^this, to spread over the banks
  bool is_word_aligned;     ///< runs, and the distances between them, are whole words
  std::array<Axis, max_rank> read;
  std::array<Axis, max_rank> written;
  std::array<GridAxis, max_rank> grid;

  Index blocks() const { return divide_up(boxes, Index{boxes_a_block} * team) * team; }
};

struct BoxRoom {
  Index element_bytes;
  Index capacity;
  Index word;  ///< so many neighbouring elements move as one
  Index resident_blocks;
};

/// Nothing if a strided loop does as well.
std::optional<BoxLoops> plan_box_loops(const Walk& walk, const BoxRoom& room);

}  // namespace portbench::detail
