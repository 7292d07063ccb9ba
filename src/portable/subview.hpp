#pragma once

#include <concepts>

#include "portbench/portable/view.hpp"

namespace portbench {

/// The indices from `begin` up to, but not including, `end`.
struct Range {
  Index begin = 0;
  Index end = 0;
};

/// The type of `all`, which keeps a whole dimension. Device code writes `All{}`.
struct All {};
inline constexpr All all{};

template <class S>
concept Slice = std::integral<S> || std::same_as<S, Range> || std::same_as<S, All>;

namespace detail {

/// Builds a subview's shape, a dimension at a time. Which dimensions are kept follows from the
/// slices' types, so after inlining every array index here is a constant, at run-time rank too.
template <int Rank>
struct Slicer {
  typename Shape<Rank>::Indices extents{};
  typename Shape<Rank>::Indices strides{};
  Index offset = 0;
  int kept = 0;
  bool valid = true;

  PORTBENCH_FUNCTION Slicer() {
    PORTBENCH_UNROLL
    for (int d = 0; d < Shape<Rank>::capacity; ++d) extents[d] = 1;
  }

  PORTBENCH_FUNCTION void take(int d, Index extent, Index stride, Index index) {
    if (static_cast<std::uint64_t>(index) >= static_cast<std::uint64_t>(extent)) {
      native::fail("subview index %lld is outside dimension %lld, of extent %lld", index, d,
                   extent);
      valid = false;
    }
    offset += index * stride;
  }

  PORTBENCH_FUNCTION void take(int /*d*/, Index extent, Index stride, Range range) {
    if (range.begin < 0 || range.begin > range.end || range.end > extent) {
      native::fail("subview range [%lld, %lld) does not lie in an extent of %lld", range.begin,
                   range.end, extent);
      valid = false;
    }
    if (range.begin < range.end) offset += range.begin * stride;
    keep(range.end - range.begin, stride);
  }

  PORTBENCH_FUNCTION void take(int /*d*/, Index extent, Index stride, All /*slice*/) {
    keep(extent, stride);
  }

  PORTBENCH_FUNCTION void keep(Index extent, Index stride) {
    extents[kept] = extent;
    strides[kept++] = stride;
  }
};

}  // namespace detail

/// Part of a view, sharing its memory, with one slice for each dimension: an index drops the
/// dimension, a `Range` or `all` keeps it. The result is in stride layout and no longer `aligned`.
/// A bad slice throws on the host, and gives a view with no elements in a device kernel.
template <class T, int Rank, class Space, Traits Set, Slice... Slices>
  requires(Rank == dynamic_rank ? sizeof...(Slices) <= max_rank : sizeof...(Slices) == Rank)
PORTBENCH_FUNCTION auto subview(const View<T, Rank, Space, Set>& view, Slices... slices) {
  constexpr int kept = (0 + ... + (std::integral<Slices> ? 0 : 1));
  constexpr int result_rank = Rank == dynamic_rank ? dynamic_rank : kept;
  using Result = View<T, result_rank, Space, without(Set, Traits::aligned)>;

  detail::Slicer<result_rank> slicer;
  if (view.rank() != static_cast<int>(sizeof...(Slices))) {
    detail::native::fail("%lld subview arguments given for rank %lld", sizeof...(Slices),
                         view.rank());
    slicer.valid = false;
  }
  [[maybe_unused]] int d = 0;
  ((slicer.take(d, view.extent(d), view.stride(d), slices), ++d), ...);
  if (!slicer.valid) slicer.extents[0] = 0;
  T* const first = slicer.valid && view.data() != nullptr ? view.data() + slicer.offset : nullptr;
  return Result(first,
                Shape<result_rank>::unchecked(kept, slicer.extents, slicer.strides, Layout::stride),
                view.owner());
}

}  // namespace portbench
