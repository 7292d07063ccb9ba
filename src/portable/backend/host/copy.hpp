#pragma once

#include "portbench/portable/backend/host/host.hpp"
#include "portbench/portable/detail/overlap.hpp"

namespace portbench::detail {

/// Regions of equal extents that do not overlap.
void copy_region(const HostBackend& exec, const Region& to, const Region& from);

/// `value` is one element.
void fill_region(const HostBackend& exec, const Region& to, const void* value);

}  // namespace portbench::detail
