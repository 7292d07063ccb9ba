#pragma once

#include "portbench/portable/backend/cuda/box_cut.hpp"
#include "portbench/portable/backend/cuda/box_loops.hpp"

namespace portbench::detail {

inline constexpr std::size_t line_bytes = 128;

/// All that a plan depends on.
struct BoxJob {
  Walk walk;
  BoxRoom room;
  StridePair phases;  ///< how many elements into a cache line the two operands start

  Index elements_in(std::size_t bytes) const {
    return std::max<Index>(static_cast<Index>(bytes) / room.element_bytes, 1);
  }

  friend bool operator==(const BoxJob&, const BoxJob&) = default;
};

/// How a block moves a box whose sides are chosen.
class BoxLayout {
 public:
  /// The job must outlive the layout.
  BoxLayout(const BoxJob& job, const BoxCut& cut);

  Index halo() const { return sides_[run_end_] - cut_.sides[run_end_]; }

  /// The share of a block's room that the box takes. It fits if this is at most 1.
  double load() const;
  bool is_usable() const;

  /// The time that it takes to move all boxes. A plain copy takes about 1 for each element.
  double cost() const;

  BoxLoops loops(int crossing) const;

 private:
  void find_runs();
  void find_rows();
  void lay_out_shared();
  Index lanes_a_bank() const;
  Index boxes() const;
  Index threads() const;
  Index element_bytes() const;
  Index shared_bytes() const;
  void add_axis(BoxAxes& axes, int d, Index stride, Index side, Index step = 1) const;
  BoxGrid grid(int crossing) const;
  BoxReading reading() const;
  BoxWriting writing() const;

  const BoxJob* job_;
  BoxCut cut_;
  Sides sides_;  ///< with the halo

  int run_end_ = 0;  ///< the slowest dimension in a run
  Index run_ = 1;
  Index runs_ = 1;
  Index run_alignment_ = 1;  ///< of all their starts and ends, up to a cache line

  Sides columns_{};  ///< the part of each side that lies in a row
  Index row_ = 1;
  Index rows_ = 1;
  bool has_squares_ = false;
  bool has_shifts_ = false;
  Index group_threads_ = 1;
  Index lanes_ = 0;

  Sides shared_strides_{};
  Index shared_elements_ = 0;
};

}  // namespace portbench::detail
