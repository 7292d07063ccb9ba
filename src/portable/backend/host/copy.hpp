#pragma once

#include "portbench/portable/backend/host/host.hpp"
#include "portbench/portable/detail/overlap.hpp"
#include "portbench/portable/detail/walk.hpp"

namespace portbench::detail {

/// Regions of equal extents that do not overlap.
void copy_region(const HostBackend& exec, const Region& to, const Region& from);

/// The loop of a copy into another order that is too large for the cache. False if it does nothing.
bool stream_reordered(const HostBackend& exec, const Walk& walk, std::size_t word_bytes, void* to,
                      const void* from);

/// `value` is one element.
void fill_region(const HostBackend& exec, const Region& to, const void* value);

}  // namespace portbench::detail
