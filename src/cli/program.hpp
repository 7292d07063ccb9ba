#pragma once

#include "portbench/bench/catalog.hpp"

namespace portbench::cli {

/// The whole tool, for the kernels of `catalog`. Gives the exit code.
int run_program(int argc, char** argv, const bench::Catalog& catalog);

}  // namespace portbench::cli
