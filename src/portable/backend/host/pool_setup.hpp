#pragma once

#include <cstdint>
#include <memory>

#include "portbench/portable/backend/host/host.hpp"
#include "portbench/portable/detail/superblocks.hpp"

namespace portbench {

/// Makes room for `malloc` in kernels, and gives the size of its heap. The host's has none.
inline std::size_t reserve_malloc_heap(const HostBackend& /*exec*/, std::size_t /*bytes*/) {
  return SIZE_MAX;
}

namespace detail {

std::shared_ptr<ThreadCaches> make_caches(const HostBackend& exec);

/// Waits until the headers count just the blocks that callers hold.
void settle(const HostBackend& exec, const Superblocks& pool);

void set_default_pool(const HostBackend& exec, const Superblocks& pool);
/// Does nothing if another pool is the default.
void unset_default_pool(const HostBackend& exec, const Superblocks& pool);

extern Superblocks host_default_pool;

}  // namespace detail
}  // namespace portbench
