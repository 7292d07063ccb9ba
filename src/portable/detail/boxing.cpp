#include "portbench/portable/detail/boxing.hpp"

#include <algorithm>
#include <numeric>

namespace portbench::detail {
namespace {

/// If it can, the side aligns a run that has `inner` elements for each of its steps.
Index even_side(Index extent, Index most, Index inner, Index alignment) {
  if (extent <= most) return extent;
  const Index unit = alignment / std::gcd(alignment, inner);
  return even_part(extent, most, unit > most ? 1 : unit);
}

Index run_length(const Walk& walk, int operand, const std::array<int, max_rank>& order,
                 const Sides& sides) {
  const auto& strides = walk.strides[operand];
  Index run = 1;
  for (const int d : std::span(order).first(walk.rank)) {
    if (strides[d] != run * strides[order[0]]) break;
    run *= sides[d];
    if (sides[d] < walk.extents[d]) break;
  }
  return run;
}

/// Grows a box to `read_goal` elements in the crossing order, then to `capacity` in the walk's.
Boxing grow_box(const Walk& walk, const Crossing& crossing, Index read_goal, Index capacity,
                Index alignment) {
  Boxing box{crossing, {1, 1, 1, 1, 1, 1, 1}, 1, 1, 1, 1};
  const auto grow = [&](const std::array<int, max_rank>& order, Index limit) {
    Index inner = 1;
    for (const int d : std::span(order).first(walk.rank)) {
      const Index others = box.volume / box.sides[d];
      box.sides[d] =
          std::max(box.sides[d], even_side(walk.extents[d], limit / others, inner, alignment));
      box.volume = others * box.sides[d];
      inner *= box.sides[d];
      if (box.sides[d] < walk.extents[d]) break;
    }
  };
  grow(crossing.order, std::min(read_goal, capacity));
  grow(walk_order, capacity);
  box.read_run = run_length(walk, crossing.operand, crossing.order, box.sides);
  box.written_run = run_length(walk, 0, walk_order, box.sides);
  for (int d = 0; d < walk.rank; ++d) box.count *= divide_up(walk.extents[d], box.sides[d]);
  return box;
}

double cost_of(const Boxing& box, const BoxCosts& costs) {
  const auto real = [](Index number) { return static_cast<double>(number); };
  const double starts =
      costs.read_start / real(box.read_run) + costs.write_start / real(box.written_run);
  return real(box.count) *
         (real(box.volume) * (1 + starts) + costs.idle_share * real(costs.capacity - box.volume));
}

}  // namespace

std::optional<Crossing> find_crossing(const Walk& walk) {
  for (int operand = 1; operand < walk.operands; ++operand) {
    const auto strides = std::span(walk.strides[operand]).first(walk.rank);
    if (std::ranges::is_sorted(strides) || std::ranges::min(strides) == 0) continue;
    Crossing crossing{operand, 0, walk_order};
    for (int d = 0; d < walk.rank; ++d) {
      int place = d;
      for (; place > 0 && strides[crossing.order[place - 1]] > strides[d]; --place)
        crossing.order[place] = crossing.order[place - 1];
      crossing.order[place] = d;
    }
    for (int other = operand; other < walk.operands; ++other) {
      if (walk.strides[other] == walk.strides[operand]) crossing.operands |= 1U << other;
    }
    return crossing;
  }
  return std::nullopt;
}

Boxing choose_boxes(const Walk& walk, const Crossing& crossing, const BoxCosts& costs) {
  std::optional<Boxing> best;
  // Goals of 4, 6, 8, 12, 16, 24 and so on.
  for (Index goal = 4; !best || goal <= costs.capacity; goal += goal / (goal % 3 == 0 ? 3 : 2)) {
    const Boxing box = grow_box(walk, crossing, goal, costs.capacity, costs.alignment);
    if (!best || cost_of(box, costs) < cost_of(*best, costs)) best = box;
  }
  return *best;
}

}  // namespace portbench::detail
