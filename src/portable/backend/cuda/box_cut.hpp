#pragma once

#include <cstddef>
#include <span>

#include "portbench/portable/detail/boxing.hpp"

namespace portbench::detail {

/// A way to cut two operands into boxes. A box holds some dimensions whole, and a range of two
/// more: `down` goes on in the first operand's order, and `across` in the crossing operand's. Each
/// of the two may stand for a group of dimensions, so that short ones give runs of any length. A
/// group's stride is 0 in the operand in which it is not evenly spaced.
struct BoxCut {
  static constexpr int none = -1;

  /// `whole` has a bit for each dimension. The sides of `down` and `across` start at 1.
  BoxCut(const Walk& walk, const Crossing& crossing, unsigned whole);

  std::span<const int> written_order() const { return std::span(walk_order).first(rank); }
  std::span<const int> read_order() const { return std::span(crossing_order).first(rank); }
  bool is_cut(int d) const { return sides[d] < extents[d]; }

  /// The elements of a box that come before a dimension's second index, in one of the orders.
  Index before(int dimension, std::span<const int> order) const;

  /// The elements of a box that follow each other in the crossing operand.
  Index read_run() const;

  int rank;
  std::array<int, max_rank> crossing_order;
  Sides extents;  ///< 1 for the further members of a group
  Sides sides;
  Sides written_strides;
  Sides read_strides;
  int down = none;
  int across = none;
  unsigned down_group = 0;  ///< a bit for each member
  unsigned across_group = 0;
  Index hidden_read_strides = 0;  ///< those of the groups' members, or-ed together
  Index hidden_written_strides = 0;
};

}  // namespace portbench::detail
