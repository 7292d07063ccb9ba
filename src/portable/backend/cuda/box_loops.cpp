#include "portbench/portable/backend/cuda/box_loops.hpp"

#include <algorithm>
#include <bit>

#include "portbench/portable/backend/cuda/tiling.hpp"

namespace portbench::detail {
namespace {

constexpr Index largest_narrow = Divider<std::uint32_t>::largest;

std::uint32_t narrow(Index number) { return static_cast<std::uint32_t>(number); }

bool suits_boxes(const Walk& walk, const Crossing& crossing, const BoxRoom& room) {
  if (room.word > 1) return walk.strides[0][0] == 1 && walk.strides[1][crossing.order[0]] == 1;
  return crossing.order[0] != 0 || walk.extents[0] * room.element_bytes < 256;
}

bool has_narrow_offsets(const Walk& walk, const Boxing& box) {
  Index reach = 0;
  for (int d = 0; d < walk.rank; ++d) {
    reach +=
        (box.sides[d] - 1) * std::max(walk.strides[0][d], walk.strides[box.crossing.operand][d]);
  }
  return reach <= UINT32_MAX && box.count <= largest_narrow;
}

/// Runs start at whole words of shared memory.
Sides lay_out_shared(const Walk& walk, const Boxing& box, Index word, BoxLoops& loops) {
  Sides shared_strides{};
  Index elements = 1;
  for (const int d : std::span(box.crossing.order).first(walk.rank)) {
    shared_strides[d] =
        elements < box.read_run ? elements : elements / box.read_run * round_up(box.read_run, word);
    elements *= box.sides[d];
    if (box.sides[d] == 1) continue;
    loops.read[loops.rank++] = {Divider(narrow(box.sides[d])),
                                narrow(walk.strides[box.crossing.operand][d])};
  }
  return shared_strides;
}

/// Boxes follow each other in the written order, so that the parts of a cut sector meet in the
/// cache.
void lay_out_grid(const Walk& walk, const Boxing& box, const Sides& shared_strides,
                  BoxLoops& loops) {
  for (int d = 0, axis = 0; d < walk.rank; ++d) {
    const Index side = box.sides[d];
    const Index count = divide_up(walk.extents[d], side);
    if (side > 1) {
      loops.written[axis++] = {Divider(narrow(side)), narrow(walk.strides[0][d]),
                               narrow(shared_strides[d])};
    }
    if (count > 1) {
      loops.grid[loops.grid_rank++] = {Divider(narrow(count)), side, walk.extents[d] - side,
                                       walk.strides[1][d], walk.strides[0][d]};
    }
  }
}

bool is_word_aligned(const BoxLoops& loops, Index word) {
  Index steps = loops.read_run | loops.written_run;
  for (const auto& [axes, run] :
       {std::pair{&loops.read, loops.read_run}, {&loops.written, loops.written_run}}) {
    for (const BoxLoops::Axis& axis : std::span(*axes).first(loops.rank))
      steps |= axis.stride >= run ? axis.stride : 0;
  }
  for (const BoxLoops::GridAxis& axis : std::span(loops.grid).first(loops.grid_rank)) {
    for (const Index stride : {axis.read_stride, axis.written_stride})
      steps |= axis.side * stride | axis.last_start * stride;
  }
  return steps % word == 0;
}

}  // namespace

std::optional<BoxLoops> plan_box_loops(const Walk& walk, const BoxRoom& room) {
  const std::optional<Crossing> crossing = find_crossing(walk);
  if (!crossing || !suits_boxes(walk, *crossing, room)) return std::nullopt;
  const auto bytes = static_cast<double>(room.element_bytes);
  const Boxing box = choose_boxes(walk, *crossing,
                                  {.capacity = room.capacity,
                                   .alignment = Index{sector_bytes} / room.element_bytes,
                                   .read_start = 32 / bytes,
                                   .write_start = 64 / bytes,
                                   .idle_share = 0.5,
                                   .word = room.word});
  if (!has_narrow_offsets(walk, box)) return std::nullopt;

  // A thread works its offsets out once for all its boxes. Narrow elements need more boxes to pay.
  const Index each =
      std::clamp<Index>(box.count / (4 * room.resident_blocks), 1, 64 / room.element_bytes);
  BoxLoops loops{.volume = narrow(box.volume),
                 .read_run = narrow(box.read_run),
                 .written_run = narrow(box.written_run),
                 .boxes = narrow(box.count),
                 .boxes_a_block = narrow(each),
                 .team = narrow(std::min(box.count, room.resident_blocks))};
  lay_out_grid(walk, box, lay_out_shared(walk, box, room.word, loops), loops);
  loops.is_word_aligned = is_word_aligned(loops, room.word);
  const int evenness = std::countr_zero(loops.written[0].shared_stride);
  loops.pad_shift = evenness == 0 ? 31 : std::max(evenness, room.element_bytes == 8 ? 4 : 5);
  return loops;
}

}  // namespace portbench::detail
