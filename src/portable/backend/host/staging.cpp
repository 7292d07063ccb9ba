#include "portbench/portable/backend/host/staging.hpp"

#include <bit>

#include "portbench/portable/backend/host/reordering.hpp"

namespace portbench::detail {
namespace {

/// A box, its reordered copy and the next box all fit a core's second cache.
constexpr Index box_bytes = Index{64} << 10U;
/// Less fits the first cache in any order.
constexpr Index least_staged_bytes = Index{32} << 10U;

using Corner = std::array<Index, max_rank>;

}  // namespace

struct Staging::Plan {
  Plan(const Walk& its_walk, const Boxing& its_box, Index bytes)
      : walk(its_walk), box(its_box), element_bytes(bytes), reordering(walk, box, bytes) {
    auto order = std::span<const int>(box.crossing.order).first(walk.rank);
    for (Index run = 1; run < box.read_run; order = order.subspan(1)) run *= box.sides[order[0]];
    run_starts = list_offsets(order, box.sides, walk.strides[box.crossing.operand], bytes);
  }

  /// Where a box would start, if it did not move back to fit.
  Corner corner_of(Index number) const {
    Corner corner{};
    for (int d = 0; d < walk.rank; ++d) {
      const Index count = divide_up(walk.extents[d], box.sides[d]);
      corner[d] = number % count * box.sides[d];
      number /= count;
    }
    return corner;
  }

  Corner fitted(Corner corner) const {
    for (int d = 0; d < walk.rank; ++d)
      corner[d] = std::min(corner[d], walk.extents[d] - box.sides[d]);
    return corner;
  }

  const std::byte* address(const void* data, const Sides& strides, const Corner& corner) const {
    Index offset = 0;
    for (int d = 0; d < walk.rank; ++d) offset += corner[d] * strides[d];
    return static_cast<const std::byte*>(data) + offset * element_bytes;
  }

  bool crosses(int operand) const { return (box.crossing.operands >> operand & 1U) != 0; }

  /// Through the part of a box that no earlier one has.
  Walk walk_from(const Corner& corner) const {
    Sides extents{1, 1, 1, 1, 1, 1, 1};
    for (int d = 0; d < walk.rank; ++d)
      extents[d] = std::min(box.sides[d], walk.extents[d] - corner[d]);
    std::array<Shape<>, max_operands> shapes;
    for (int k = 0; k < walk.operands; ++k) {
      shapes[k] = Shape<>::unchecked(
          walk.rank, extents, crosses(k) ? reordering.strides() : walk.strides[k], Layout::stride);
    }
    return merge_dimensions(std::span(shapes).first(walk.operands));
  }

  Walk walk;
  Boxing box;
  Index element_bytes;
  Reordering reordering;
  std::vector<Index> run_starts;  ///< in a crossing operand, in bytes
};

Staging::Staging(const Walk& walk, std::size_t element_bytes, int threads) {
  const auto bytes = static_cast<Index>(element_bytes);
  if (bytes > 8 || !std::has_single_bit(element_bytes) || walk.size * bytes < least_staged_bytes)
    return;
  const std::optional<Crossing> crossing = find_crossing(walk);
  if (!crossing || walk.strides[crossing->operand][crossing->order[0]] != 1 ||
      (crossing->order[0] == 0 && walk.extents[0] * bytes >= 512))
    return;
  const BoxCosts costs{.capacity = std::clamp<Index>(walk.size / threads, 256, box_bytes / bytes),
                       .alignment = 64 / bytes,
                       .read_start = 128 / static_cast<double>(bytes),
                       .write_start = 256 / static_cast<double>(bytes),
                       .idle_share = 0.05};
  plan_ = std::make_shared<Plan>(walk, choose_boxes(walk, *crossing, costs), bytes);
}

Index Staging::boxes() const { return plan_ ? plan_->box.count : 0; }

void Staging::visit(Share boxes, const Addresses& operands, Visit visit) const {
  const Plan& plan = *plan_;
  const Walk& walk = plan.walk;
  const Index pitch = round_up(plan.box.volume * plan.element_bytes + Reordering::slack_bytes, 64);
  const auto memory = std::make_unique_for_overwrite<std::byte[]>(
      pitch * std::popcount(plan.box.crossing.operands) + 64);
  std::byte* const buffers = memory.get() + -reinterpret_cast<std::uintptr_t>(memory.get()) % 64;

  Corner last{};
  for (int d = 0; d < walk.rank; ++d) last[d] = walk.extents[d] - 1;

  for (Index number = boxes.begin; number < boxes.end; ++number) {
    const Corner corner = plan.corner_of(number);
    const Corner fitted = plan.fitted(corner);
    const Corner next = plan.fitted(plan.corner_of(std::min(number + 1, boxes.end - 1)));
    Corner overlap{};
    for (int d = 0; d < walk.rank; ++d) overlap[d] = corner[d] - fitted[d];

    Addresses starts{};
    std::byte* staged = buffers;
    for (int k = 0; k < walk.operands; ++k) {
      starts[k] = plan.address(operands[k], walk.strides[k], corner);
      if (!plan.crosses(k)) continue;
      plan.reordering.run(plan.address(operands[k], walk.strides[k], fitted),
                          plan.address(operands[k], walk.strides[k], last) + plan.element_bytes,
                          staged,
                          {plan.address(operands[k], walk.strides[k], next), plan.run_starts,
                           plan.box.read_run * plan.element_bytes});
      starts[k] = plan.address(staged, plan.reordering.strides(), overlap);
      staged += pitch;
    }
    visit(plan.walk_from(corner), starts);
  }
}

}  // namespace portbench::detail
