#pragma once

#include <functional>

#include "portbench/bench/catalog.hpp"

namespace portbench::cli {

/// Runs the portbench command line with the kernels of `catalog`, and returns the exit code.
int run_program(int argc, char** argv, const bench::Catalog& catalog);

/// The same, but it also reports an error that `make_catalog` throws.
int run_program(int argc, char** argv, const std::function<bench::Catalog()>& make_catalog);

}  // namespace portbench::cli
