#include "portbench/kernels/catalog.hpp"

#include "portbench/kernels/families.hpp"

namespace portbench::kernels {

bench::Catalog builtin_catalog() {
  bench::Catalog catalog;
  add_host_backends(catalog);
  add_cuda_backend(catalog);
  return catalog;
}

}  // namespace portbench::kernels
