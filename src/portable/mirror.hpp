#pragma once

#include <concepts>

#include "portbench/portable/deep_copy.hpp"

// A mirror is a view of the same extents in another memory space, by default the host's.
namespace portbench {

/// Always allocates. The mirror has no gaps, and its dimensions lie in memory in the same order as
/// those of the view.
template <MemorySpace Space = HostSpace, AnyView V>
auto new_mirror(const V& view, Contents contents = Contents::zeroed) {
  return View<typename V::value_type, V::static_rank, Space>(
      view.label() + " (mirror)", detail::packed_like(view.shape()), contents);
}

/// Returns the view itself if it is in that memory space already, and otherwise a new mirror. It
/// copies no elements.
template <MemorySpace Space = HostSpace, AnyView V>
auto mirror(const V& view) {
  if constexpr (std::same_as<typename V::memory_space, Space>) {
    return view;
  } else {
    return new_mirror<Space>(view);
  }
}

/// Like `mirror`, but it also copies the elements, after waiting for all earlier work.
template <MemorySpace Space = HostSpace, AnyView V>
auto mirror_with_copy(const V& view) {
  if constexpr (std::same_as<typename V::memory_space, Space>) {
    detail::run_blocking([](const auto& /*exec*/) {}, view);
    return view;
  } else {
    auto copy = new_mirror<Space>(view, Contents::uninitialised);
    deep_copy(copy, view);
    return copy;
  }
}

}  // namespace portbench
