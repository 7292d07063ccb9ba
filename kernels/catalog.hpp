#pragma once

#include "portbench/bench/catalog.hpp"

namespace portbench::kernels {

/// Every built-in kernel, on every back end of this build.
bench::Catalog builtin_catalog();

}  // namespace portbench::kernels
