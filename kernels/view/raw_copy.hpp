#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "portbench/kernels/arrays/geometry.hpp"
#include "portbench/kernels/backend/compiled.hpp"

namespace portbench::kernels {

using Strides = std::array<Index, max_rank>;

/// The strides of a benchmark's layout, as code without views works them out.
inline Strides raw_strides(const std::vector<Index>& extents, const std::string& layout) {
  const int rank = static_cast<int>(extents.size());
  Strides strides{};
  Index stride = layout == "stride" && rank == 1 ? 2 : 1;
  for (int step = 0; step < rank; ++step) {
    const int d = layout == "left" ? step : rank - 1 - step;
    strides[d] = stride;
    stride *= extents[d] + (layout == "stride" && step == 0 ? Geometry::row_gap : 0);
  }
  return strides;
}

/// The obvious copy between two layouts: in the destination's order, finding indices by division.
/// A CPU thread divides once a row, and a GPU thread takes one element.
template <class T>
class RawCopy {
 public:
  RawCopy(const std::vector<Index>& extents, bool to_left, T* to, const Strides& to_strides,
          const T* from, const Strides& from_strides)
      : rank_(static_cast<int>(extents.size())), to_(to), from_(from) {
    for (int step = 0; step < rank_; ++step) {
      const int d = to_left ? step : rank_ - 1 - step;
      dimensions_[step] = {extents[d], to_strides[d], from_strides[d]};
      elements_ *= extents[d];
    }
  }

  template <class Exec>
  void run(const Exec& exec) {
    by_rows_ = Exec::memory_space::host_accessible && rank_ > 1;
    if (elements_ > 0)
      raw_for(exec, by_rows_ ? elements_ / dimensions_[0].extent : elements_, *this);
  }

  PORTBENCH_FUNCTION void operator()(Index position) const {
    T* to = to_;
    const T* from = from_;
    for (int step = by_rows_ ? 1 : 0; step < rank_; ++step) {
      const Dimension& dimension = dimensions_[step];
      const Index index = step + 1 == rank_ ? position : position % dimension.extent;
      if (step + 1 < rank_) position /= dimension.extent;
      to += index * dimension.to;
      from += index * dimension.from;
    }
    const Dimension row = dimensions_[0];
    for (Index i = 0; i < (by_rows_ ? row.extent : 1); ++i) to[i * row.to] = from[i * row.from];
  }

 private:
  struct Dimension {
    Index extent = 1;
    Index to = 0;
    Index from = 0;
  };

  int rank_;
  bool by_rows_ = false;
  Index elements_ = 1;
  std::array<Dimension, max_rank> dimensions_;  // the destination's fastest first
  T* to_;
  const T* from_;
};

}  // namespace portbench::kernels
