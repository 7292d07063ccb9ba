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

}  // namespace portbench::machine
