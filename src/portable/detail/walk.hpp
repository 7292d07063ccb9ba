#pragma once

#include <array>
#include <span>

#include "portbench/portable/shape.hpp"

namespace portbench::detail {

inline constexpr int max_operands = 4;

constexpr Index divide_up(Index count, Index unit) { return count / unit + (count % unit != 0); }
constexpr Index round_up(Index count, Index unit) { return divide_up(count, unit) * unit; }

/// The cheapest way through several shapes of equal extents: dimensions of extent 1 dropped, the
/// rest sorted by the first shape's strides, fastest first, and neighbours merged where every shape
/// allows. At least one dimension remains.
struct Walk {
  int rank = 1;
  int operands = 0;
  Index size = 0;
  Index largest_span = 0;
  std::array<Index, max_rank> extents{};
  std::array<std::array<Index, max_rank>, max_operands> strides{};

  bool has_unit_rows() const {
    for (int operand = 0; operand < operands; ++operand) {
      if (strides[operand][0] != 1) return false;
    }
    return true;
  }
  bool is_contiguous() const { return rank == 1 && has_unit_rows(); }

  friend bool operator==(const Walk&, const Walk&) = default;
};

/// For operands that are dense, and in one order.
Walk dense_walk(Index size, int operands);

void require_same_extents(const Shape<>& a, const Shape<>& b);
void require_scalar(int rank, Index size);

/// Throws unless all the shapes have the same rank and extents.
Walk merge_dimensions(std::span<const Shape<>> shapes);

}  // namespace portbench::detail
