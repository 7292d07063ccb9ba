#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "portbench/portable/detail/divider.hpp"
#include "portbench/portable/detail/walk.hpp"

namespace portbench::detail {

/// Whether 32-bit arithmetic reaches every position and offset of the walk.
inline bool is_narrow(const Walk& walk) {
  return std::max(walk.size, walk.largest_span) <= Index{Divider<std::uint32_t>::largest};
}

/// Turns positions along a strided walk into offsets in each of its operands.
template <class U, std::size_t Operands>
class StridedOffsets {
 public:
  using Offsets = std::array<U, Operands>;

  explicit StridedOffsets(const Walk& walk)
      : size(static_cast<U>(walk.size)),
        slowest_(walk.rank - 1),
        row_last_(static_cast<U>(walk.extents[0] - 1)) {
    for (int d = 0; d < walk.rank; ++d) {
      dividers_[d] = Divider<U>(static_cast<U>(std::max<Index>(walk.extents[d], 1)));
      for (std::size_t k = 0; k < Operands; ++k)
        strides_[d][k] = static_cast<U>(walk.strides[k][d]);
    }
  }

  /// The offsets of positions `first`, `first + step`, ...; those past the end have no meaning.
  template <int Count>
  __device__ std::array<Offsets, Count> at(U first, U step) const {
    std::array<Offsets, Count> offsets{};
    U rest[Count];
#pragma unroll
    for (int n = 0; n < Count; ++n) rest[n] = first + n * step;
#pragma unroll 1
    for (int d = 0; d < slowest_; ++d) {
#pragma unroll
      for (int n = 0; n < Count; ++n) add(offsets[n], dividers_[d].split(rest[n]), d);
    }
#pragma unroll
    for (int n = 0; n < Count; ++n) add(offsets[n], rest[n], slowest_);
    return offsets;
  }

  __device__ bool is_at_end_of_row(U position) const {
    const U index = dividers_[0].split(position);
    return index == 0 || index == row_last_;
  }

  U size;

 private:
  __device__ void add(Offsets& offsets, U index, int d) const {
#pragma unroll
    for (std::size_t k = 0; k < Operands; ++k) offsets[k] += index * strides_[d][k];
  }

  int slowest_;
  U row_last_;
  std::array<Divider<U>, max_rank> dividers_;
  std::array<Offsets, max_rank> strides_{};
};

}  // namespace portbench::detail
