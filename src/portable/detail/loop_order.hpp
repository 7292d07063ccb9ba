#pragma once

#include <array>

#include "portbench/portable/shape.hpp"

namespace portbench::detail {

/// What a back end needs of an index space, whatever its rank's type.
struct LoopOrder {
  LoopOrder(int dimensions, const Index* lengths, const Index* strides);

  int rank;
  Index size = 1;
  std::array<Index, max_rank> extents{1, 1, 1, 1, 1, 1, 1};
  bool first_is_fastest = false;
};

}  // namespace portbench::detail
