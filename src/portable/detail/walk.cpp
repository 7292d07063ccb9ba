#include "portbench/portable/detail/walk.hpp"

#include <algorithm>

namespace portbench::detail {
namespace {

/// Whether dimension `d` of every shape goes on where the walk's slowest dimension ends.
bool continues(const Walk& walk, std::span<const Shape<>> shapes, int d) {
  const int last = walk.rank - 1;
  for (int operand = 0; operand < walk.operands; ++operand) {
    Index end = 0;
    if (__builtin_mul_overflow(walk.strides[operand][last], walk.extents[last], &end) ||
        end != shapes[operand].stride(d)) {
      return false;
    }
  }
  return true;
}

}  // namespace

Walk dense_walk(Index size, int operands) {
  Walk walk{.operands = operands, .size = size, .largest_span = size, .extents = {size}};
  for (auto& strides : walk.strides) strides[0] = 1;
  return walk;
}

void require_same_extents(const Shape<>& a, const Shape<>& b) {
  if (a.rank() != b.rank()) native::fail("operands have ranks %lld and %lld", a.rank(), b.rank());
  for (int d = 0; d < max_rank; ++d) {
    if (a.extent(d) != b.extent(d)) {
      native::fail("operands have extents %lld and %lld in dimension %lld", a.extent(d),
                   b.extent(d), d);
    }
  }
}

void require_scalar(int rank, Index size) {
  if (rank != 0 || size != 1) {
    native::fail("a scalar needs a rank-0 view with its one element, not rank %lld and size %lld",
                 rank, size);
  }
}

Walk merge_dimensions(std::span<const Shape<>> shapes) {
  const Shape<>& lead = shapes.front();
  Walk walk;
  walk.operands = static_cast<int>(shapes.size());
  walk.size = lead.size();
  for (const Shape<>& shape : shapes) {
    require_same_extents(lead, shape);
    walk.largest_span = std::max(walk.largest_span, shape.span());
  }
  if (walk.size <= 1) return dense_walk(walk.size, walk.operands);

  std::array<int, max_rank> order{};
  int count = 0;
  for (int d = 0; d < lead.rank(); ++d) {
    if (lead.extent(d) == 1) continue;
    int place = count++;
    for (; place > 0 && lead.stride(order[place - 1]) > lead.stride(d); --place) {
      order[place] = order[place - 1];
    }
    order[place] = d;
  }

  walk.rank = 0;
  for (const int d : std::span(order).first(count)) {
    if (walk.rank > 0 && continues(walk, shapes, d)) {
      walk.extents[walk.rank - 1] *= lead.extent(d);
      continue;
    }
    for (int operand = 0; operand < walk.operands; ++operand) {
      walk.strides[operand][walk.rank] = shapes[operand].stride(d);
    }
    walk.extents[walk.rank++] = lead.extent(d);
  }
  return walk;
}

}  // namespace portbench::detail
