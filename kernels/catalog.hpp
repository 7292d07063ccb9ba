#pragma once

#include "portbench/bench/catalog.hpp"

namespace portbench::kernels {

/// The back ends of this build, without any kernel.
bench::Catalog backend_catalog();

/// Every built-in kernel, on every back end of this build.
bench::Catalog builtin_catalog();

}  // namespace portbench::kernels
