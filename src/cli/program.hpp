#pragma once

#include <functional>

#include "portbench/bench/catalog.hpp"

namespace portbench::cli {

/// The whole tool, for the kernels of `catalog`. Gives the exit code.
int run_program(int argc, char** argv, const bench::Catalog& catalog);

/// The same, with an error from `make_catalog` reported as any other is.
int run_program(int argc, char** argv, const std::function<bench::Catalog()>& make_catalog);

}  // namespace portbench::cli
