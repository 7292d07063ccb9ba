#pragma once

#include <algorithm>

#include "portbench/portable/deep_copy.hpp"

namespace portbench {

/// Points `view` at new memory of these extents. Elements whose indices exist in both shapes keep
/// their values, and the others are zero. Other copies of the view keep the old memory. The rank
/// stays; a left layout stays left, and any other becomes right.
template <Backend Exec, ViewOn<Exec> V>
  requires MutableView<V> && (!has(V::traits, Traits::unmanaged))
void resize(const Exec& exec, V& view, const Extents& extents) {
  if (view.rank() != extents.rank() && view.data() != nullptr) {
    detail::native::fail("resize keeps the rank: %lld extents given for rank %lld", extents.rank(),
                         view.rank());
  }
  const Shape<> shape(extents, view.layout() == Layout::left ? Layout::left : Layout::right);
  // Fresh host pages are zero anyway. Elsewhere the corner would be written twice.
  constexpr bool zeroed = V::memory_space::host_accessible;
  detail::require_reach(exec, view);
  exec.activate();
  const V resized(view.label(), shape, zeroed ? Contents::zeroed : Contents::uninitialised);
  const auto part = [](const V& whole, Index offset, const Shape<>::Indices& lengths) {
    detail::Region region = detail::region_of(whole);
    region.data = whole.data() + offset;
    region.shape = Shape<>::unchecked(region.shape.rank(), lengths, region.shape.all_strides(),
                                      Layout::stride);
    return region;
  };

  const std::array<std::byte, sizeof(typename V::value_type)> zero{};
  auto corner = shape.all_extents();
  for (int d = 0; d < std::max(shape.rank(), 1); ++d) {
    const Index kept = view.size() == 0 ? 0 : std::min(corner[d], view.extent(d));
    corner[d] -= kept;
    if (!zeroed)
      detail::fill_region(exec, part(resized, kept * shape.stride(d), corner), zero.data());
    corner[d] = kept;
  }
  if (view.size() > 0 && shape.size() > 0)
    detail::copy_region(exec, part(resized, 0, corner), part(view, 0, corner));
  view = resized;
}

/// The same without an execution space. It waits for all earlier work, and for the copy.
template <MutableView V>
void resize(V& view, const Extents& extents) {
  detail::run_blocking([&](const auto& exec) { resize(exec, view, extents); }, view);
}

}  // namespace portbench
