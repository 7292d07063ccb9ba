#pragma once

#include <optional>

#include "portbench/portable/detail/walk.hpp"

// Operands whose dimensions lie in different orders cannot all be read in sequence. So the indices
// are cut into boxes that fit a fast memory: a box is read there in one order, and used in the
// other.
namespace portbench::detail {

using Sides = std::array<Index, max_rank>;

inline constexpr std::array<int, max_rank> walk_order{0, 1, 2, 3, 4, 5, 6};

/// The side, a multiple of `unit` and at most `most`, that cuts `length` into the fewest and most
/// equal parts.
constexpr Index even_part(Index length, Index most, Index unit) {
  return round_up(divide_up(length, divide_up(length, most / unit * unit)), unit);
}

/// The operands whose order differs from the first operand's, and which share their strides.
struct Crossing {
  int operand;                        ///< the first of them
  unsigned operands;                  ///< a bit for each
  std::array<int, max_rank> order{};  ///< their dimensions, fastest first
};

/// Nothing if all operands have the first one's order.
std::optional<Crossing> find_crossing(const Walk& walk);

/// What a processor asks of a box. Lengths are in elements.
struct BoxCosts {
  Index capacity;
  Index alignment;    ///< runs are best a multiple of this
  double read_start;  ///< starting a run costs as much as moving this many elements
  double write_start;
  double idle_share;  ///< the cost of unused capacity, as a share of that of used capacity
};

/// A box at the end of a dimension moves back until it fits, and so overlaps the one before it.
/// At most two dimensions have such boxes.
struct Boxing {
  Crossing crossing;
  Sides sides;
  Index read_run;     ///< elements that follow each other in the crossing operands
  Index written_run;  ///< the same in the first operand
  Index volume;
  Index count;
};

/// The boxes that cost least.
Boxing choose_boxes(const Walk& walk, const Crossing& crossing, const BoxCosts& costs);

}  // namespace portbench::detail
