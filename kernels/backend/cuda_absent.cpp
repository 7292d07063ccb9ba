#include "portbench/kernels/backend/backends.hpp"

namespace portbench::kernels {

// The name stays known, so that asking for it gets an explanation.
void add_cuda_backend(bench::Catalog& catalog) {
  catalog.add_backend({.name = "cuda", .is_gpu = true});
}

}  // namespace portbench::kernels
