#pragma once

#include "portbench/bench/catalog.hpp"
#include "portbench/machine/machine.hpp"

namespace portbench::plan {

using bench::Case;
using bench::Catalog;
using bench::KernelSpec;
using machine::Machine;
using Names = std::vector<std::string>;

}  // namespace portbench::plan
