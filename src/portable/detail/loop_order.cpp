#include "portbench/portable/detail/loop_order.hpp"

namespace portbench::detail {

LoopOrder::LoopOrder(int dimensions, const Index* lengths, const Index* strides)
    : rank(dimensions) {
  size = lengths[0];  // 0 for the one shape of rank 0 that has no element
  extents[0] = lengths[0];
  for (int d = 1; d < rank; ++d) size *= extents[d] = lengths[d];
  int first = 0;
  int last = rank - 1;
  while (first < last && extents[first] == 1) ++first;
  while (first < last && extents[last] == 1) --last;
  first_is_fastest = first < last && strides[first] < strides[last];
}

}  // namespace portbench::detail
