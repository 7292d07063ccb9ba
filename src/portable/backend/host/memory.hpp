#pragma once

#include <cstddef>

#include "portbench/portable/detail/allocation.hpp"

namespace portbench {

/// Ordinary memory. Large blocks ask for huge pages, and stay untouched even when zeroed, so each
/// page lands on the NUMA node of the thread that first writes it.
struct HostSpace {
  static constexpr bool host_accessible = true;
  static constexpr bool device_accessible = false;

  static void* allocate(std::size_t bytes, Contents contents);
  /// Grows a block, keeping its first `kept_bytes`. Large ones move by remapping their pages, with
  /// no copy. After a failure the block is as it was.
  static void* grow(void* data, std::size_t bytes, std::size_t new_bytes, std::size_t kept_bytes);
  static void deallocate(void* data, std::size_t bytes) noexcept;
};

}  // namespace portbench
