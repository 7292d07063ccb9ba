#pragma once

#include <concepts>
#include <cstddef>
#include <string_view>

#include "portbench/portable/detail/allocation.hpp"
#include "portbench/portable/detail/function_ref.hpp"

namespace portbench {

/// A kind of memory. Blocks are aligned to `alignment_bytes`; failure throws OutOfMemory.
template <class S>
concept MemorySpace = requires(void* data, std::size_t bytes) {
  { S::host_accessible } -> std::convertible_to<bool>;
  { S::device_accessible } -> std::convertible_to<bool>;
  { S::allocate(bytes, Contents::zeroed) } -> std::same_as<void*>;
  S::deallocate(data, bytes);
};

/// An execution space: a cheap handle to processors that run work in the order it was started.
/// A back end also overloads the loops `for_each`, `for_stencil`, `for_each_team`, `reduce`,
/// `transform_elements`, `transform_dense`, `sum_elements`, `sum_dense`, `copy_region` and
/// `fill_region` in `portbench::detail`.
template <class E>
concept Backend =
    MemorySpace<typename E::memory_space> && MemorySpace<typename E::staging_space> &&
    requires(const E exec, void* to, const void* from, std::size_t bytes,
             detail::FunctionRef<void(void*)> start, E::Timer timer) {
      { exec.name() } -> std::convertible_to<std::string_view>;
      { exec.concurrency() } -> std::same_as<int>;
      { E::template can_access<typename E::memory_space> } -> std::convertible_to<bool>;
      exec.activate();                   // new views of its memory space will be on its device
      exec.fence();                      // waits for all work
      exec.copy_bytes(to, from, bytes);  // between any memories, in order with other work
      exec.receive(to, bytes, start);    // `start(slot)` starts work that fills the slot
      timer.start();
      { timer.elapsed_seconds() } -> std::same_as<double>;  // waits for the work since `start`
    };

// A back end whose execution spaces run side by side, or that has several devices, also has the
// members that these call.
namespace detail {

/// Comes before the host gets any data, and before a container touches its own.
template <Backend Exec>
void wait_for_others(const Exec& exec) {
  if constexpr (requires { exec.wait_for_others(); }) exec.wait_for_others();
}

/// Comes after work that a container has started by itself, which its user cannot know to wait for.
template <Backend Exec>
void finish_for_others(const Exec& exec) {
  if constexpr (requires { exec.is_alone(); }) {
    if (!exec.is_alone()) exec.fence();
  }
}

/// Throws InvalidArgument if a view lies on a device that `exec` cannot reach.
template <Backend Exec, class... Views>
void require_reach(const Exec& exec, const Views&... views) {
  if constexpr (requires { exec.require_reach(nullptr); }) (exec.require_reach(views.data()), ...);
}

}  // namespace detail
}  // namespace portbench
