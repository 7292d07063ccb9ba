#include "portbench/portable/backend/host/pool_setup.hpp"

#include "portbench/portable/backend/host/thread_caches.hpp"

namespace portbench::detail {

Superblocks host_default_pool{};

std::shared_ptr<ThreadCaches> make_caches(const HostBackend& /*exec*/) {
  return std::make_shared<ThreadCaches>();
}

void settle(const HostBackend& /*exec*/, const Superblocks& pool) { pool.caches->recall(pool); }

void set_default_pool(const HostBackend& /*exec*/, const Superblocks& pool) {
  host_default_pool = pool;
}

void unset_default_pool(const HostBackend& /*exec*/, const Superblocks& pool) {
  if (host_default_pool.blocks == pool.blocks) host_default_pool = {};
}

}  // namespace portbench::detail
