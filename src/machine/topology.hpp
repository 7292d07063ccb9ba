#pragma once

#include "portbench/machine/machine.hpp"

namespace portbench::machine {

/// The model, cores, NUMA nodes and caches within the calling thread's affinity mask.
Cpu describe_topology();

struct CoreShare {
  int given = 0;  ///< cores in the affinity mask, before it was shared
  int of_machine = 0;
};

/// Binds the calling thread to its part of the cores that it may use: one of `sharers` parts.
CoreShare keep_share_of_cores(int place, int sharers);

// NUMA nodes go by the operating system's numbers, as `numactl` shows them.

/// The usable cores of a node, each as a place for OMP_PLACES, such as "{0,64}".
std::vector<std::string> places_on_node(int node);

/// Makes the pages that the process's OpenMP threads touch from now on lie on this node. Throws
/// Unavailable if the system refuses.
void bind_memory(int node);

}  // namespace portbench::machine
