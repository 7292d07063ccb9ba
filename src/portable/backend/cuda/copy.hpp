#pragma once

#include "portbench/portable/backend/cuda/cuda.hpp"
#include "portbench/portable/detail/overlap.hpp"

namespace portbench::detail {

/// Regions of equal extents that do not overlap, in any memories.
void copy_region(const Cuda& exec, const Region& to, const Region& from);

/// The same in one kernel, for regions that the GPU can reach.
void copy_on_device(const Cuda& exec, const Region& to, const Region& from);

/// `value` is one element, on the host.
void fill_region(const Cuda& exec, const Region& to, const void* value);

}  // namespace portbench::detail
