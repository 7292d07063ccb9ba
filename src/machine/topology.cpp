#include "portbench/machine/topology.hpp"

#include <hwloc.h>

#include <algorithm>
#include <memory>

#include "portbench/bench/errors.hpp"

namespace portbench::machine {
namespace {

using Topology = std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)>;
using Bitmap = std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)>;

Topology load_topology() {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) throw bench::RunError("hwloc cannot start");
  Topology topology(raw, hwloc_topology_destroy);
  if (hwloc_topology_load(raw) != 0) throw bench::RunError("hwloc cannot read this machine");
  return topology;
}

Topology load_usable_topology() {
  Topology topology = load_topology();
  hwloc_topology_t raw = topology.get();
  const Bitmap mask(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  if (hwloc_get_cpubind(raw, mask.get(), HWLOC_CPUBIND_THREAD) == 0 &&
      hwloc_topology_restrict(raw, mask.get(), HWLOC_RESTRICT_FLAG_REMOVE_CPULESS) != 0) {
    throw bench::RunError("hwloc cannot apply the affinity mask");
  }
  return topology;
}

}  // namespace

Cpu describe_topology() {
  const Topology topology = load_usable_topology();
  const auto count = [&](hwloc_obj_type_t type) {
    return std::max(hwloc_get_nbobjs_by_type(topology.get(), type), 0);
  };
  Cpu cpu;
  cpu.hardware_threads = count(HWLOC_OBJ_PU);
  cpu.cores = count(HWLOC_OBJ_CORE) > 0 ? count(HWLOC_OBJ_CORE) : cpu.hardware_threads;
  cpu.numa_nodes = count(HWLOC_OBJ_NUMANODE);
  for (hwloc_obj_t object = hwloc_get_obj_by_type(topology.get(), HWLOC_OBJ_PU, 0);
       object != nullptr && cpu.model.empty(); object = object->parent) {
    if (const char* model = hwloc_obj_get_info_by_name(object, "CPUModel")) cpu.model = model;
  }
  cpu.sockets = count(HWLOC_OBJ_PACKAGE);
  for (const auto type :
       {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L4CACHE}) {
    std::int64_t bytes = 0;
    for (int i = 0; i < count(type); ++i) {
      bytes += static_cast<std::int64_t>(
          hwloc_get_obj_by_type(topology.get(), type, i)->attr->cache.size);
    }
    if (bytes == 0) continue;
    cpu.cache_levels.push_back({type - HWLOC_OBJ_L1CACHE + 1, bytes / count(type), count(type)});
    if (type == HWLOC_OBJ_L1CACHE) continue;
    cpu.cache_bytes = bytes;
    cpu.caches = count(type);
  }
  return cpu;
}

CoreShare keep_share_of_cores(int place, int sharers) {
  const auto cores_of = [](const Topology& topology) {
    return hwloc_get_type_or_below_depth(topology.get(), HWLOC_OBJ_CORE);
  };
  const Topology whole = load_topology();
  const Topology given = load_usable_topology();
  const CoreShare share{static_cast<int>(hwloc_get_nbobjs_by_depth(given.get(), cores_of(given))),
                        static_cast<int>(hwloc_get_nbobjs_by_depth(whole.get(), cores_of(whole)))};
  // Equal shares, so that the ranks' figures compare.
  const int each = std::max(share.given / sharers, 1);
  const int first = place * share.given / sharers;
  const Bitmap mask(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  for (int core = first; core < first + each; ++core)
    hwloc_bitmap_or(mask.get(), mask.get(),
                    hwloc_get_obj_by_depth(given.get(), cores_of(given), core)->cpuset);
  if (hwloc_set_cpubind(whole.get(), mask.get(), HWLOC_CPUBIND_THREAD) != 0)
    throw bench::RunError("cannot bind this rank to its cores");
  return share;
}

}  // namespace portbench::machine
