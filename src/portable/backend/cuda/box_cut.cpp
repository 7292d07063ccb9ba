#include "portbench/portable/backend/cuda/box_cut.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace portbench::detail {
namespace {

/// The dimensions that follow a box's whole ones in one operand.
struct GrowingGroup {
  std::span<const int> order;
  const Sides& strides;
  const Sides& other_strides;
  std::size_t next = 0;
  unsigned members = 0;
  Index length = 1;  ///< with the whole ones before it
  Index reach = 0;   ///< in the other operand

  /// A further member must go on where the last one ends, and keep the offsets within 32 bits.
  bool take(const Sides& extents, unsigned& taken) {
    if (next == order.size()) return false;
    const int d = order[next];
    const Index farther = reach + (extents[d] - 1) * other_strides[d];
    if ((taken >> d & 1U) != 0) return false;
    if (members != 0 && (strides[d] != strides[order[next - 1]] * extents[order[next - 1]] ||
                         std::max(farther, length * extents[d]) > INT32_MAX))
      return false;
    taken |= 1U << d;
    members |= 1U << d;
    length *= extents[d];
    reach = farther;
    ++next;
    return true;
  }
};

}  // namespace

BoxCut::BoxCut(const Walk& walk, const Crossing& crossing, unsigned whole)
    : rank(walk.rank),
      crossing_order(crossing.order),
      extents(walk.extents),
      written_strides(walk.strides[0]),
      read_strides(walk.strides[crossing.operand]) {
  for (int d = 0; d < max_rank; ++d) sides[d] = (whole >> d & 1U) != 0 ? extents[d] : 1;
  const auto start = [&](std::span<const int> order, int own, int other) {
    GrowingGroup group{order, walk.strides[own], walk.strides[other]};
    while (group.next < order.size() && (whole >> order[group.next] & 1U) != 0)
      group.length *= extents[order[group.next++]];
    return group;
  };
  GrowingGroup written = start(written_order(), 0, crossing.operand);
  GrowingGroup read = start(read_order(), crossing.operand, 0);
  unsigned taken = whole;
  if (!written.take(extents, taken)) return;
  down = written_order()[written.next - 1];
  if (!read.take(extents, taken)) return;
  across = read_order()[read.next - 1];
  for (bool grows = true; grows;) {
    const bool is_written_shorter = written.length <= read.length;
    grows = (is_written_shorter ? written : read).take(extents, taken) ||
            (is_written_shorter ? read : written).take(extents, taken);
  }

  const auto merge = [&](unsigned members, int first, Sides& other_strides) {
    if (std::has_single_bit(members)) return 0U;
    for (int d = 0; d < rank; ++d) {
      if (d != first && (members >> d & 1U) != 0) extents[first] *= std::exchange(extents[d], 1);
    }
    other_strides[first] = 0;
    return members;
  };
  down_group = merge(written.members, down, read_strides);
  across_group = merge(read.members, across, written_strides);
  for (int d = 0; d < rank; ++d) {
    if ((down_group >> d & 1U) != 0) hidden_read_strides |= walk.strides[crossing.operand][d];
    if ((across_group >> d & 1U) != 0) hidden_written_strides |= walk.strides[0][d];
  }
}

Index BoxCut::before(int dimension, std::span<const int> order) const {
  Index elements = 1;
  for (const int d : order) {
    if (d == dimension) break;
    elements *= sides[d];
  }
  return elements;
}

Index BoxCut::read_run() const {
  Index run = 1;
  for (const int d : read_order()) {
    if (sides[d] > 1 && read_strides[d] != run * read_strides[crossing_order[0]]) break;
    run *= sides[d];
  }
  return run;
}

}  // namespace portbench::detail
