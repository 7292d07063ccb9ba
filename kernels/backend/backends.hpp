#pragma once

#include "portbench/bench/catalog.hpp"

namespace portbench::kernels {

void add_host_backends(bench::Catalog& catalog);
void add_cuda_backend(bench::Catalog& catalog);

}  // namespace portbench::kernels
