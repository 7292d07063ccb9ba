#include "portbench/machine/topology.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hwloc.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>

#include "portbench/bench/failures.hpp"

namespace portbench::machine {
namespace {

using Topology = std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)>;
using Bitmap = std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)>;

Topology load_topology() {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) throw base::RunError("hwloc cannot start");
  Topology topology(raw, hwloc_topology_destroy);
  if (hwloc_topology_load(raw) != 0) throw base::RunError("hwloc cannot read this machine");
  return topology;
}

std::vector<hwloc_obj_t> numa_nodes_of(const Topology& topology) {
  std::vector<hwloc_obj_t> nodes(hwloc_get_nbobjs_by_type(topology.get(), HWLOC_OBJ_NUMANODE));
  for (std::size_t i = 0; i < nodes.size(); ++i)
    nodes[i] = hwloc_get_obj_by_type(topology.get(), HWLOC_OBJ_NUMANODE, i);
  return nodes;
}

int core_depth(const Topology& topology) {
  return hwloc_get_type_or_below_depth(topology.get(), HWLOC_OBJ_CORE);
}

int count_cores(const Topology& topology) {
  return static_cast<int>(hwloc_get_nbobjs_by_depth(topology.get(), core_depth(topology)));
}

/// The CPUs of each core in `usable` that lies within `cpus`.
std::vector<std::string> places_within(const Topology& usable, hwloc_const_cpuset_t cpus) {
  const int depth = core_depth(usable);
  std::vector<std::string> places;
  hwloc_obj_t core = nullptr;
  while ((core = hwloc_get_next_obj_inside_cpuset_by_depth(usable.get(), cpus, depth, core)) !=
         nullptr) {
    std::vector<int> numbers;
    for (int cpu = hwloc_bitmap_first(core->cpuset); cpu >= 0;
         cpu = hwloc_bitmap_next(core->cpuset, cpu))
      numbers.push_back(cpu);
    places.push_back(fmt::format("{{{}}}", fmt::join(numbers, ",")));
  }
  return places;
}

/// hwloc gives a node without cores, such as HBM or CXL memory, the cores that are near it. They
/// belong to the first node that has them.
std::vector<NumaNode> describe_nodes(const Topology& whole, const Topology& usable) {
  std::vector<NumaNode> nodes;
  std::vector<hwloc_obj_t> objects = numa_nodes_of(whole);
  std::ranges::sort(objects, {}, &hwloc_obj::os_index);
  const Bitmap taken(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  for (hwloc_obj_t node : objects) {
    const bool has_cores = hwloc_bitmap_intersects(taken.get(), node->cpuset) == 0;
    if (has_cores) hwloc_bitmap_or(taken.get(), taken.get(), node->cpuset);
    nodes.push_back({static_cast<int>(node->os_index),
                     has_cores ? static_cast<int>(places_within(usable, node->cpuset).size()) : 0,
                     static_cast<std::int64_t>(node->attr->numanode.local_memory)});
  }
  return nodes;
}

Topology usable_part_of(const Topology& whole) {
  hwloc_topology_t copy = nullptr;
  if (hwloc_topology_dup(&copy, whole.get()) != 0) throw base::RunError("hwloc cannot start");
  Topology topology(copy, hwloc_topology_destroy);
  hwloc_topology_t raw = topology.get();
  const Bitmap mask(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  if (hwloc_get_cpubind(raw, mask.get(), HWLOC_CPUBIND_THREAD) == 0 &&
      hwloc_topology_restrict(raw, mask.get(), HWLOC_RESTRICT_FLAG_REMOVE_CPULESS) != 0) {
    throw base::RunError("hwloc cannot apply the affinity mask");
  }
  return topology;
}

}  // namespace

Cpu describe_topology() {
  const Topology whole = load_topology();
  const Topology topology = usable_part_of(whole);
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
  cpu.nodes = describe_nodes(whole, topology);
  cpu.machine_cores = count_cores(whole);
  cpu.is_simulated = hwloc_topology_is_thissystem(whole.get()) == 0;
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
  const Topology whole = load_topology();
  const Topology given = usable_part_of(whole);
  const CoreShare share{count_cores(given), count_cores(whole)};
  // Equal shares, so that the ranks' figures compare.
  const int each = std::max(share.given / sharers, 1);
  const int first = place * share.given / sharers;
  const Bitmap mask(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  for (int core = first; core < first + each; ++core)
    hwloc_bitmap_or(mask.get(), mask.get(),
                    hwloc_get_obj_by_depth(given.get(), core_depth(given), core)->cpuset);
  if (hwloc_set_cpubind(whole.get(), mask.get(), HWLOC_CPUBIND_THREAD) != 0)
    throw base::RunError("cannot bind this rank to its cores");
  return share;
}

std::vector<std::string> places_on_node(int node) {
  const Topology whole = load_topology();
  const hwloc_obj* const found = hwloc_get_numanode_obj_by_os_index(whole.get(), node);
  if (found == nullptr) return {};
  return places_within(usable_part_of(whole), found->cpuset);
}

void bind_memory(int node) {
  const Topology whole = load_topology();
  const hwloc_obj* const found = hwloc_get_numanode_obj_by_os_index(whole.get(), node);
  if (found == nullptr) throw base::RunError(fmt::format("there is no NUMA node {}", node));
  // With one node there is nothing to choose, and containers often forbid the call.
  if (numa_nodes_of(whole).size() == 1) return;
  int error = 0;
#pragma omp parallel reduction(max : error)
  if (hwloc_set_membind(whole.get(), found->nodeset, HWLOC_MEMBIND_BIND,
                        HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_STRICT | HWLOC_MEMBIND_BYNODESET) != 0)
    error = errno;
  if (error != 0) {
    throw bench::Unavailable(fmt::format(
        "cannot bind memory to NUMA node {} ({}); in a container, add the capability SYS_NICE",
        node, std::generic_category().message(error)));
  }
}

}  // namespace portbench::machine
