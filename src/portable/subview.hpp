#pragma once

#include <concepts>
#include <utility>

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

/// What one slice makes of its dimension.
struct Cut {
  Index offset;
  Index extent;
  bool valid;
};

PORTBENCH_FUNCTION Cut cut(int d, Index extent, Index stride, Index index) {
  const bool valid = static_cast<std::uint64_t>(index) < static_cast<std::uint64_t>(extent);
  if (!valid)
    native::fail("subview index %lld is outside dimension %lld, of extent %lld", index, d, extent);
  return {index * stride, 1, valid};
}

PORTBENCH_FUNCTION Cut cut(int /*d*/, Index extent, Index stride, Range range) {
  const bool valid = 0 <= range.begin && range.begin <= range.end && range.end <= extent;
  if (!valid)
    native::fail("subview range [%lld, %lld) does not lie in an extent of %lld", range.begin,
                 range.end, extent);
  if (!valid || range.begin == range.end) return {0, 0, valid};
  return {range.begin * stride, range.end - range.begin, true};
}

PORTBENCH_FUNCTION Cut cut(int /*d*/, Index extent, Index /*stride*/, All /*slice*/) {
  return {0, extent, true};
}

template <class... Slices>
inline constexpr int kept_count = (0 + ... + (std::integral<Slices> ? 0 : 1));

/// The dimension that a subview's dimension `k` comes from.
template <class... Slices>
constexpr int source_of(int k) {
  constexpr bool keeps[] = {!std::integral<Slices>..., true};
  int d = 0;
  for (; d < static_cast<int>(sizeof...(Slices)) && (!keeps[d] || k-- > 0); ++d) {
  }
  return d;
}

/// Every array index here is a constant from the start, and no shape is copied whole. Only then
/// does a compiler keep a run-time-rank subview in registers; otherwise it cost 20 times as much.
template <class Result, class V, std::size_t... D, std::size_t... K, class... Slices>
PORTBENCH_FUNCTION Result slice(const V& view, std::index_sequence<D...> /*dimensions*/,
                                std::index_sequence<K...> /*of the result*/, Slices... slices) {
  constexpr int given = sizeof...(Slices);
  constexpr int kept = kept_count<Slices...>;
  if (view.rank() != given)
    native::fail("%lld subview arguments given for rank %lld", given, view.rank());
  const Cut cuts[] = {cut(D, view.extent(D), view.stride(D), slices)..., Cut{0, 1, true}};
  const bool valid = ((view.rank() == given) && ... && cuts[D].valid);
  const Index offset = (0 + ... + cuts[D].offset);
  const Index extents[] = {
      cuts[std::integral_constant<int, source_of<Slices...>(K)>::value].extent...};
  return Result(
      Unchecked{}, valid && view.data() != nullptr ? view.data() + offset : nullptr, view.owner(),
      kept, (K == 0 && !valid ? 0 : extents[K])...,
      (int{K} < kept ? view.stride(std::integral_constant<int, source_of<Slices...>(K)>::value)
                     : 0)...);
}

}  // namespace detail

/// Part of a view, sharing its memory, with one slice for each dimension: an index drops the
/// dimension, a `Range` or `all` keeps it. The result is in stride layout and no longer `aligned`.
/// A bad slice throws on the host, and gives a view with no elements in a device kernel.
template <class T, int Rank, class Space, Traits Set, Slice... Slices>
  requires(Rank == dynamic_rank ? sizeof...(Slices) <= max_rank : sizeof...(Slices) == Rank)
PORTBENCH_FUNCTION auto subview(const View<T, Rank, Space, Set>& view, Slices... slices) {
  constexpr int rank = Rank == dynamic_rank ? dynamic_rank : detail::kept_count<Slices...>;
  return detail::slice<View<T, rank, Space, without(Set, Traits::aligned)>>(
      view, std::index_sequence_for<Slices...>{}, std::make_index_sequence<Shape<rank>::capacity>{},
      slices...);
}

}  // namespace portbench
