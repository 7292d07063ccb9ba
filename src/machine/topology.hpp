#pragma once

#include "portbench/machine/machine.hpp"

namespace portbench::machine {

/// The model, cores, NUMA nodes and caches within the calling thread's affinity mask.
Cpu describe_topology();

}  // namespace portbench::machine
