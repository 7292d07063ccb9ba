#pragma once

#include "portbench/portable/backend/cuda/cuda.hpp"
#include "portbench/portable/detail/superblocks.hpp"

// The GPU's side of backend/host/pool_setup.hpp, which holds the contracts.
namespace portbench {

/// Throws BackendError if the heap is smaller and can no longer grow, which it cannot once a kernel
/// that calls `malloc` has run. It starts at 8 MiB.
std::size_t reserve_malloc_heap(const Cuda& exec, std::size_t bytes);

namespace detail {

inline std::shared_ptr<ThreadCaches> make_caches(const Cuda& /*exec*/) { return nullptr; }
void settle(const Cuda& exec, const Superblocks& pool);
void set_default_pool(const Cuda& exec, const Superblocks& pool);
void unset_default_pool(const Cuda& exec, const Superblocks& pool);

bool add_default_pool_copy(const void* symbol);

}  // namespace detail
}  // namespace portbench
