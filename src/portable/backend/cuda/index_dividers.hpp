#pragma once

#include <array>
#include <cstdint>

#include "portbench/portable/detail/divider.hpp"
#include "portbench/portable/detail/loop_order.hpp"

namespace portbench::detail {

/// What a kernel needs to turn a flat position into indices. Beyond the rank the dividers divide
/// by 1, which gives the zeros that belong there.
struct IndexDividers {
  explicit IndexDividers(const LoopOrder& order);

  Index size;
  bool first_is_fastest;
  bool is_narrow;  ///< 32 bits hold every position
  std::array<Divider<std::uint32_t>, max_rank> narrow;
  std::array<Divider<std::uint64_t>, max_rank> wide;
};

}  // namespace portbench::detail
