#pragma once

#include <cstddef>

#include "portbench/portable/detail/allocation.hpp"

namespace portbench {

/// Memory of the current CUDA device. Constructing a `Cuda` makes its device the current one.
struct CudaSpace {
  static constexpr bool host_accessible = false;
  static constexpr bool device_accessible = true;

  static void* allocate(std::size_t bytes, Contents contents);
  static void deallocate(void* data, std::size_t bytes) noexcept;
};

/// Page-locked host memory: transfers run at full speed, and kernels can reach it over the bus.
struct PinnedSpace {
  static constexpr bool host_accessible = true;
  static constexpr bool device_accessible = true;

  static void* allocate(std::size_t bytes, Contents contents);
  static void deallocate(void* data, std::size_t bytes) noexcept;
};

}  // namespace portbench
