#include "portbench/portable/backend/cuda/index_dividers.hpp"

namespace portbench::detail {

IndexDividers::IndexDividers(const LoopOrder& order)
    : size(order.size),
      first_is_fastest(order.first_is_fastest),
      is_narrow(size <= Index{Divider<std::uint32_t>::largest}) {
  for (int d = 0; d < order.rank && size > 0; ++d) {
    if (is_narrow) {
      narrow[d] = Divider(static_cast<std::uint32_t>(order.extents[d]));
    } else {
      wide[d] = Divider(static_cast<std::uint64_t>(order.extents[d]));
    }
  }
}

}  // namespace portbench::detail
