#pragma once

#include <concepts>

#include "portbench/portable/deep_copy.hpp"

// A view's counterpart in another memory, the host's unless a space is named.
namespace portbench {

/// Always new memory: the same extents, packed, with the dimensions in the same order of speed.
template <MemorySpace Space = HostSpace, AnyView V>
auto new_mirror(const V& view, Contents contents = Contents::zeroed) {
  return View<typename V::value_type, V::static_rank, Space>(
      view.label() + " (mirror)", detail::packed_like(view.shape()), contents);
}

/// The view itself if it is in that memory already, else a new mirror.
template <MemorySpace Space = HostSpace, AnyView V>
auto mirror(const V& view) {
  if constexpr (std::same_as<typename V::memory_space, Space>) {
    return view;
  } else {
    return new_mirror<Space>(view);
  }
}

/// Like `mirror`, holding the view's contents. Waits for earlier work.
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
