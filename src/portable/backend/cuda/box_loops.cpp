#include "portbench/portable/backend/cuda/box_loops.hpp"

#include <algorithm>
#include <deque>
#include <numeric>
#include <utility>

#include "portbench/portable/backend/cuda/box_layout.hpp"

namespace portbench::detail {
namespace {

/// Fewer elements stay in the cache, and give too few boxes to fill a GPU.
constexpr Index least_boxed_elements = Index{1} << 18U;
/// Where wide elements follow each other for this long in all operands, a strided loop is faster.
constexpr Index long_row_bytes = 1024;
/// Boxes whose runs could be this long in both operands need no further whole dimension.
constexpr Index ample_run_bytes = 4096;
/// A search takes longer than a launch, and programs repeat their shapes.
constexpr std::size_t remembered_plans = 16;

/// Tries a few boxes for each set of whole dimensions, and keeps the one that costs least.
class BoxSearch {
 public:
  BoxSearch(const BoxJob& job, const Crossing& crossing)
      : job_(job),
        crossing_(crossing),
        capacity_(job.room.most_threads * job.room.batch * job.elements_in(word_bytes)) {}

  /// The dimension that ends the shorter run becomes whole next.
  std::optional<BoxLoops> run() {
    unsigned whole = 0;
    for (Index volume = 1; volume <= capacity_;) {
      const BoxCut cut(job_.walk, crossing_, whole);
      if (cut.down == BoxCut::none) break;
      int next = cut.down;
      if (cut.across == BoxCut::none) {
        fit(cut, capacity_ / volume, 0);
      } else {
        try_widths(cut, capacity_ / volume);
        const Index written = cut.before(cut.down, cut.written_order()) * cut.extents[cut.down];
        const Index read = cut.before(cut.across, cut.read_order()) * cut.extents[cut.across];
        if (std::min(written, read) * job_.room.element_bytes >= ample_run_bytes) break;
        if (read < written) next = cut.across;
      }
      whole |= 1U << next;
      volume *= job_.walk.extents[next];
    }
    return best_ ? std::optional(best_->loops(crossing_.operand)) : std::nullopt;
  }

 private:
  /// What an operand's strides have in common beyond a run of this length, up to a cache line.
  Index alignment_of(int operand, Index run) const {
    Index bits = job_.elements_in(line_bytes);
    for (const Index stride : job_.walk.strides[operand]) bits |= stride > run ? stride : 0;
    return bits & -bits;
  }

  /// An even part of the extent. If that wastes little, it gives a run with `inner` elements for
  /// each index one of the alignments.
  static Index side_of(Index extent, Index most, Index inner, std::array<Index, 2> alignments) {
    most = std::max<Index>(most, 1);
    if (extent <= most) return extent;
    for (const Index alignment : {std::max(alignments[0], alignments[1]), alignments[1]}) {
      const Index unit = alignment / std::gcd(alignment, inner);
      if (unit <= most && most % unit * 4 <= most) return even_part(extent, most, unit);
    }
    return even_part(extent, most, 1);
  }

  void cut_across(BoxCut& cut, Index most) const {
    const Index inner = cut.before(cut.across, cut.read_order());
    const Index alignment = alignment_of(crossing_.operand, most * inner);
    const Index sector = job_.elements_in(sector_bytes);
    cut.sides[cut.across] =
        side_of(cut.extents[cut.across], most, inner,
                {alignment, alignment < sector ? job_.elements_in(word_bytes) : sector});
  }

  /// `room` is the most that the sides of `down` and `across` can multiply to.
  void try_widths(BoxCut cut, Index room) {
    const Index word = job_.elements_in(word_bytes);
    const Index inner = cut.before(cut.across, cut.read_order());
    // A row that starts inside a word takes one word more.
    const Index spare = alignment_of(crossing_.operand, 32) < word ? word : 0;
    Index tried = 0;
    for (const std::size_t bytes :
         word > 1 ? std::array{64, 96, 128, 192, 248} : std::array{128, 192, 256, 384, 512}) {
      const Index width = job_.elements_in(bytes) - spare;
      cut_across(cut, std::max(std::min(width / inner, room), room / cut.extents[cut.down]));
      if (std::exchange(tried, cut.sides[cut.across]) != cut.sides[cut.across])
        fit(cut, room / cut.sides[cut.across], width / inner);
    }
  }

  /// Shrinks the box until it fits: `across` while `down` is whole and it is wider than it has to
  /// be, and then `down`.
  void fit(BoxCut cut, Index most, Index narrowest) {
    const Index inner = cut.before(cut.down, cut.written_order());
    const auto scaled = [](Index side, double load) {
      return static_cast<Index>(static_cast<double>(side) / load);
    };
    while (true) {
      const Index side = side_of(cut.extents[cut.down], most, inner,
                                 {alignment_of(0, most * inner), job_.elements_in(sector_bytes)});
      cut.sides[cut.down] = side;
      const BoxLayout layout(job_, cut);
      const double load = layout.load();
      if (load <= 1) return consider(layout);
      if (cut.across != BoxCut::none && !cut.is_cut(cut.down) &&
          cut.sides[cut.across] > std::max<Index>(narrowest, 1)) {
        cut_across(cut, scaled(cut.sides[cut.across], load));
      } else if (side > 1) {
        most = scaled(side + layout.halo(), load) - layout.halo();
      } else {
        return;
      }
    }
  }

  void consider(const BoxLayout& layout) {
    if (!layout.is_usable()) return;
    if (const double cost = layout.cost(); !best_ || cost < best_cost_) {
      best_ = layout;
      best_cost_ = cost;
    }
  }

  const BoxJob& job_;
  const Crossing& crossing_;
  Index capacity_;
  std::optional<BoxLayout> best_;
  double best_cost_ = 0;
};

bool suits_boxes(const Walk& walk, const Crossing& crossing, Index element_bytes) {
  for (int k = 1; k < walk.operands; ++k) {
    if (k != crossing.operand && walk.strides[k] != walk.strides[0]) return false;
  }
  const Index spacing = walk.strides[0][0];
  if (element_bytes < Index{word_bytes}) return spacing == 1;
  return spacing > 0 &&
         (crossing.order[0] != 0 || walk.extents[0] * element_bytes < long_row_bytes);
}

}  // namespace

std::optional<BoxLoops> plan_box_loops(const Walk& walk, const BoxRoom& room,
                                       const std::array<const void*, max_operands>& operands) {
  if (walk.size < least_boxed_elements) return std::nullopt;
  const std::optional<Crossing> crossing = find_crossing(walk);
  if (!crossing || !suits_boxes(walk, *crossing, room.element_bytes)) return std::nullopt;
  const auto phase = [&](int operand) {
    return static_cast<Index>(reinterpret_cast<std::uintptr_t>(operands[operand]) % line_bytes) /
           room.element_bytes;
  };
  BoxJob job{walk, room, {phase(crossing->operand), phase(0)}};
  // Small arrays get smaller boxes, so that each multiprocessor has two.
  const Index enough =
      walk.size / (2 * room.multiprocessors * room.batch * job.elements_in(word_bytes));
  job.room.most_threads = std::clamp<Index>(enough / 128 * 128, 128, room.most_threads);

  thread_local std::deque<std::pair<BoxJob, std::optional<BoxLoops>>> recent;
  for (const auto& [earlier, loops] : recent) {
    if (earlier == job) return loops;
  }
  if (recent.size() == remembered_plans) recent.pop_back();
  return recent.emplace_front(job, BoxSearch(job, *crossing).run()).second;
}

}  // namespace portbench::detail
