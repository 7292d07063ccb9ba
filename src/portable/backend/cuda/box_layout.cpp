#include "portbench/portable/backend/cuda/box_layout.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "portbench/portable/backend/cuda/cuda.hpp"

namespace portbench::detail {
namespace {

constexpr Index least_threads = 128;
constexpr Index most_row_words = 64;
constexpr Index most_rows = 1024;
constexpr Index most_runs = 512;
constexpr Index most_shared_bytes = 63 << 10U;  // sm_75 gives a block 64 KiB

std::uint32_t narrow(Index number) { return static_cast<std::uint32_t>(number); }
Divider<std::uint32_t> divider(Index number) { return Divider(narrow(number)); }
double share(Index part, Index whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

BoxLayout::BoxLayout(const BoxJob& job, const BoxCut& cut)
    : job_(&job), cut_(cut), sides_(cut.sides) {
  find_runs();
  find_rows();
  lay_out_shared();
}

/// A run ends early where neighbours in the crossing operand would fall into few banks.
///
/// To write part of a sector, a GPU must read it first. So where runs are cut, the cuts move back
/// to the start of a sector, and a box holds a halo to allow for that.
void BoxLayout::find_runs() {
  const Sides& strides = cut_.written_strides;
  const Index sector = job_->elements_in(sector_bytes);
  const Index line = job_->elements_in(line_bytes);
  Index inner = 1;
  for (int next = 1; next < cut_.rank && sides_[next] > 1 && next != cut_.across; ++next) {
    const Index run = inner * sides_[run_end_];
    if (cut_.is_cut(run_end_) || strides[next] != run * strides[0]) break;
    if (run % sector == 0 && cut_.before(next, cut_.read_order()) < 8) break;
    inner = run;
    run_end_ = next;
  }
  Index& side = sides_[run_end_];
  Index starts = job_->phases.written | cut_.hidden_written_strides | inner * side |
                 inner * cut_.extents[run_end_] | line;
  for (int d = run_end_ + 1; d < cut_.rank; ++d) starts |= cut_.extents[d] > 1 ? strides[d] : 0;
  run_alignment_ = strides[0] == 1 ? starts & -starts : 1;

  const Index halo = divide_up(sector - 1, inner);
  if (run_end_ == cut_.down && strides[0] == 1 && run_alignment_ < sector && inner <= line &&
      4 * halo <= side && side + halo <= cut_.extents[run_end_])
    side += halo;
  run_ = inner * side;
  for (int d = run_end_ + 1; d < cut_.rank; ++d) runs_ *= sides_[d];
}

/// Narrow elements are read as words, so their rows must have no gaps.
void BoxLayout::find_rows() {
  const Index word = job_->elements_in(word_bytes);
  has_squares_ = word > 1 && run_ >= job_->elements_in(sector_bytes);
  for (int d = 0; d <= run_end_; ++d)
    has_squares_ =
        has_squares_ && cut_.before(d, cut_.read_order()) >= job_->elements_in(2 * sector_bytes);
  columns_.fill(1);
  for (const int d : cut_.read_order()) {
    if (sides_[d] == 1) continue;
    const Index stride = cut_.read_strides[d];
    if (stride == 0 || (word > 1 && stride != row_) || (has_squares_ && d <= run_end_)) break;
    columns_[d] = even_part(sides_[d], most_row_words * word / row_, 1);
    row_ *= columns_[d];
    if (columns_[d] < sides_[d]) break;
  }
  Index starts = job_->phases.read | cut_.hidden_read_strides;
  for (int d = 0; d < cut_.rank; ++d) {
    rows_ *= divide_up(sides_[d], columns_[d]);
    if (columns_[d] < cut_.extents[d])
      starts |= cut_.read_strides[d] * (columns_[d] | sides_[d] | cut_.sides[d] | cut_.extents[d]);
  }
  if (has_squares_) rows_ = rows_ / run_ * round_up(run_, word);
  has_shifts_ = starts % word != 0;
  group_threads_ = divide_up(row_, word) + (has_shifts_ ? 1 : 0);
  lanes_ = has_shifts_ && warp_lanes % group_threads_ != 0 ? warp_lanes - 1 : warp_lanes;
}

/// Runs are padded, so that the neighbours in a row fall into different banks.
void BoxLayout::lay_out_shared() {
  for (Index d = 0, stride = 1; d <= run_end_; stride *= sides_[d++]) shared_strides_[d] = stride;
  Index common = 1;  // elements that follow each other in both orders
  for (const int d : cut_.read_order()) {
    if (d > run_end_ && sides_[d] > 1) break;
    if (shared_strides_[d] == common) common *= sides_[d];
  }
  const Index banks = job_->elements_in(line_bytes);
  const Index unit = has_squares_ ? job_->elements_in(word_bytes) : 1;
  Index pitch = (divide_up(run_, unit) | 1) * unit;
  if (!has_squares_ && run_ >= 4 * banks) {
    const Index wanted = common > 1 ? common : banks / cut_.before(0, cut_.read_order()) | 1;
    if (wanted > 1 && wanted < banks) pitch = run_ + ((wanted - run_) & (banks - 1));
  }
  shared_elements_ = pitch;
  for (const int d : cut_.read_order()) {
    if (d <= run_end_) continue;
    shared_strides_[d] = shared_elements_;
    shared_elements_ *= sides_[d];
  }
}

/// Of those that store the same element of their words.
Index BoxLayout::lanes_a_bank() const {
  for (const int d : cut_.read_order()) {
    if (columns_[d] > 1) return std::gcd(shared_strides_[d], warp_lanes);
  }
  return 1;
}

Index BoxLayout::boxes() const {
  Index count = 1;
  for (int d = 0; d < cut_.rank; ++d) count *= divide_up(cut_.extents[d], cut_.sides[d]);
  return count;
}

Index BoxLayout::threads() const {
  const Index readers = divide_up(rows_, job_->room.batch) * group_threads_;
  return std::max(divide_up(readers - (warp_lanes - lanes_), lanes_) * warp_lanes, least_threads);
}

/// The last pack is read together with the one after it.
Index BoxLayout::element_bytes() const {
  return (shared_elements_ / job_->elements_in(pack_bytes) + 2) * Index{pack_bytes};
}

Index BoxLayout::shared_bytes() const {
  return element_bytes() + round_up(rows_, job_->room.batch) * BoxLoops::row_bytes +
         (runs_ + 1) * BoxLoops::run_bytes;
}

double BoxLayout::load() const {
  const BoxRoom& room = job_->room;
  const Index groups =
      (room.most_threads / warp_lanes * lanes_ + warp_lanes - lanes_) / group_threads_;
  return std::max({share(rows_, std::min(groups * room.batch, most_rows)), share(runs_, most_runs),
                   share(shared_bytes(), most_shared_bytes)});
}

bool BoxLayout::is_usable() const {
  Index reach = line_bytes;
  for (int d = 0; d < cut_.rank; ++d) {
    if (cut_.extents[d] > INT32_MAX) return false;
    reach += (sides_[d] - 1) * std::max(cut_.written_strides[d], cut_.read_strides[d]);
  }
  return load() <= 1 && reach <= INT32_MAX && boxes() <= INT32_MAX &&
         (row_ > 1 || job_->elements_in(word_bytes) == 1);
}

/// The weights are fitted to 200 random shapes on an H200. There, the link between the two halves
/// of the cache is the limit, and each piece of a cache line takes a request of its own.
double BoxLayout::cost() const {
  const BoxRoom& room = job_->room;
  const Index line = job_->elements_in(line_bytes);
  const Index read_run = cut_.read_run();
  Index read_starts = job_->phases.read | cut_.hidden_read_strides | read_run;
  for (int d = 0; d < cut_.rank; ++d)
    read_starts |= cut_.read_strides[d] > read_run ? cut_.read_strides[d] : 0;
  const Index owned_run = run_ / sides_[run_end_] * cut_.sides[run_end_];
  const bool cuts_sectors = run_alignment_ < job_->elements_in(sector_bytes) && halo() == 0;

  const Index word = job_->elements_in(word_bytes);
  const double conflicts = word > 1 ? std::max(share(lanes_a_bank(), word) - 1.5, 0.0) : 0;

  const double read = 0.1 + 0.22 * conflicts +
                      share(line, read_run) * (read_starts % line == 0 ? 0.012 : 0.08) +
                      share(line, row_) * 0.035 - (has_squares_ ? 0.09 : 0);
  const double written = 0.9 + share(line, owned_run) * ((run_alignment_ < line ? 0.08 : 0.02) +
                                                         (cuts_sectors ? 0.3 : 0));
  const double block =
      0.125 * static_cast<double>((threads() + room.most_threads) * room.batch * word);
  return static_cast<double>(boxes()) * (read * static_cast<double>(run_ * runs_) +
                                         written * static_cast<double>(owned_run * runs_) + block);
}

void BoxLayout::add_axis(BoxAxes& axes, int d, Index stride, Index side, Index step) const {
  const Index steps = divide_up(side, step);
  if (steps == 1) return;
  BoxAxes::Axis& axis = axes.axes[axes.rank++];
  axis = {divider(steps),
          narrow(step),
          narrow(side - step),
          narrow(stride),
          narrow(shared_strides_[d] * job_->room.element_bytes),
          BoxAxes::Role::whole};
  if (d == cut_.down) axis.role = BoxAxes::Role::down;
  if (d == cut_.across) axis.role = BoxAxes::Role::across;
  axes.size *= steps;
}

/// Boxes go through the grid in stripes. A box's edges cut through cache lines, and its neighbours
/// in both operands should run while those lines are still in the cache.
BoxGrid BoxLayout::grid(int crossing) const {
  const Walk& walk = job_->walk;
  const auto describe = [&](int d, unsigned group, std::span<const int> order,
                            const Sides& strides) {
    if (d == BoxCut::none) return CutDimension{};
    CutDimension cut{narrow(cut_.extents[d]),
                     narrow(cut_.sides[d]),
                     narrow(sides_[d] - cut_.sides[d]),
                     narrow(divide_up(cut_.extents[d], cut_.sides[d])),
                     {cut_.read_strides[d], cut_.written_strides[d]}};
    for (const int member : order) {
      if ((group >> member & 1U) != 0)
        cut.group.members[cut.group.rank++] = {divider(walk.extents[member]),
                                               narrow(strides[member])};
    }
    return cut;
  };
  BoxGrid grid{describe(cut_.down, cut_.down_group, cut_.written_order(), walk.strides[crossing]),
               describe(cut_.across, cut_.across_group, cut_.read_order(), walk.strides[0])};
  for (const int d : cut_.read_order()) {
    if (d == cut_.down || d == cut_.across || !cut_.is_cut(d)) continue;
    grid.others.members[grid.others.rank++] = {divider(cut_.extents[d]),
                                               {cut_.read_strides[d], cut_.written_strides[d]}};
  }
  grid.boxes = narrow(boxes());
  grid.across_boxes = divider(grid.across.boxes);
  grid.stripe = narrow(even_part(grid.down.boxes, job_->room.stripe, 1));
  grid.stripe_boxes = divider(boxes() / grid.down.boxes * grid.stripe);
  grid.stripe_lengths = {divider(grid.stripe), divider((grid.down.boxes - 1) % grid.stripe + 1)};
  return grid;
}

BoxReading BoxLayout::reading() const {
  const Index word = job_->elements_in(word_bytes);
  BoxReading reading{.group_threads = divider(group_threads_),
                     .groups = narrow(divide_up(rows_, job_->room.batch)),
                     .slots = narrow(round_up(rows_, job_->room.batch)),
                     .has_shifts = has_shifts_,
                     .lanes = narrow(lanes_),
                     .turn_shift = narrow(std::countr_zero(narrow(warp_lanes / lanes_a_bank()))),
                     .has_squares = has_squares_,
                     .rows_a_run = divider(round_up(run_, word)),
                     .last_square = narrow(rows_ - word)};
  const int in_squares = has_squares_ ? run_end_ + 1 : 0;
  for (int d = 0; d < in_squares; ++d) add_axis(reading.rows, d, cut_.read_strides[d], sides_[d]);
  for (const int d : cut_.read_order()) {
    add_axis(reading.columns, d, cut_.read_strides[d], columns_[d]);
    if (d >= in_squares) add_axis(reading.rows, d, cut_.read_strides[d], sides_[d], columns_[d]);
  }
  return reading;
}

/// Two slots make a sector, so that no two warps share one.
BoxWriting BoxLayout::writing() const {
  const Index pack = job_->elements_in(pack_bytes);
  const Index slots = round_up(run_ / pack + (run_alignment_ < 2 * pack ? 1 : 0), 2);
  BoxWriting writing{.run = narrow(run_),
                     .run_step = run_end_ == cut_.down ? narrow(run_ / sides_[run_end_]) : 0,
                     .spacing = narrow(cut_.written_strides[0]),
                     .has_loose_ends = run_alignment_ < pack,
                     .slots_a_run = divider(slots),
                     .slots = narrow(slots * runs_)};
  for (int d = run_end_ + 1; d < cut_.rank; ++d)
    add_axis(writing.runs, d, cut_.written_strides[d], sides_[d]);
  return writing;
}

BoxLoops BoxLayout::loops(int crossing) const {
  return {grid(crossing),
          reading(),
          writing(),
          crossing,
          static_cast<int>(threads()),
          narrow(element_bytes()),
          narrow(shared_bytes())};
}

}  // namespace portbench::detail
