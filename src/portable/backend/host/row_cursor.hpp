#pragma once

#include <array>

#include "portbench/portable/backend/host/host.hpp"
#include "portbench/portable/detail/loop_order.hpp"
#include "portbench/portable/detail/walk.hpp"

namespace portbench::detail {

/// Steps through one thread's share of some extents, a row at a time. A row runs along the fastest
/// dimension; the share's first and last rows may be partial.
class RowCursor {
 public:
  using Indices = std::array<Index, max_rank>;

  RowCursor(const LoopOrder& order, Share share);
  RowCursor(const Walk& walk, Share share);

  /// Moves to the next row, or at the first call to the first. False when there is none.
  bool advance();

  /// Passes over the whole rows that follow this one in the second dimension, and gives their
  /// number with it. Ask for offsets first.
  Index take_rows();

  /// Where the row starts in an operand with these strides.
  Index offset(const Indices& strides) const {
    Index sum = 0;
    for (int d = 0; d < dimensions_; ++d) sum += start[order_[d]] * strides[order_[d]];
    return sum;
  }

  Indices start{};  ///< the row's first index
  Indices step{};   ///< 1 in the fastest dimension, else 0
  Index length = 0;

 private:
  void seek(bool first_is_fastest, Share share);

  Indices extents_{1, 1, 1, 1, 1, 1, 1};
  std::array<int, max_rank> order_{};  // the dimensions longer than 1, fastest first
  int dimensions_ = 0;
  Index remaining_ = 0;
};

}  // namespace portbench::detail
