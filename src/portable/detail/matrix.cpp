#include "portbench/portable/detail/matrix.hpp"

#include "portbench/portable/detail/boxing.hpp"

namespace portbench::detail {
namespace {

void add_dimension(Walk& part, const Walk& walk, int crossing, int d) {
  part.strides[0][part.rank] = walk.strides[0][d];
  part.strides[1][part.rank] = walk.strides[crossing][d];
  part.extents[part.rank++] = walk.extents[d];
  part.size *= walk.extents[d];
}

}  // namespace

std::optional<Matrix> as_matrix(const Walk& walk) {
  const std::optional<Crossing> crossing = find_crossing(walk);
  if (!crossing || crossing->order[0] == 0) return std::nullopt;
  for (int k = 1; k < walk.operands; ++k) {
    if (k != crossing->operand && walk.strides[k] != walk.strides[0]) return std::nullopt;
  }

  // The shorter side takes its next dimension, if that continues its run and the other lacks it.
  const Walk none{.rank = 0, .operands = 2, .size = 1, .largest_span = walk.largest_span};
  Matrix matrix{none, none, 1, 0, crossing->operand};
  unsigned taken = 0;
  const auto take = [&](bool written) {
    Walk& side = written ? matrix.written : matrix.read;
    const int d = written ? side.rank : crossing->order[side.rank];
    const auto& strides = walk.strides[written ? 0 : matrix.crossing];
    const Index step = strides[written ? 0 : crossing->order[0]];
    if ((taken >> d & 1U) != 0 || strides[d] != side.size * step) return false;
    add_dimension(side, walk, matrix.crossing, d);
    taken |= 1U << d;
    return true;
  };
  for (bool written = true; take(written) || take(!written);)
    written = matrix.written.size <= matrix.read.size;
  matrix.read_run = matrix.read.size;
  matrix.run_rank = matrix.read.rank;
  for (const int d : std::span(crossing->order).first(walk.rank)) {
    if ((taken >> d & 1U) == 0) add_dimension(matrix.read, walk, matrix.crossing, d);
  }
  return matrix;
}

}  // namespace portbench::detail
