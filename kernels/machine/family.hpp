#pragma once

#include <memory>
#include <string>
#include <vector>

#include "portbench/bench/catalog.hpp"

// The kernels that find a machine's own limits. They test no part of the library, so each back end
// writes their loops in its own terms, and everything else is compiled once.
namespace portbench::kernels {

class MachineLoops;

using OpenLoops = std::shared_ptr<MachineLoops> (*)(bench::Device& device);
std::shared_ptr<MachineLoops> open_host_loops(bench::Device& device);
std::shared_ptr<MachineLoops> open_cuda_loops(bench::Device& device);

void add_machine(bench::Catalog& catalog, const std::vector<std::string>& backends, OpenLoops open);

}  // namespace portbench::kernels
