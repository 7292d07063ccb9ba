#include "portbench/kernels/catalog.hpp"

#include "portbench/kernels/baselines/peer.hpp"
#include "portbench/kernels/families.hpp"

namespace portbench {
class Cuda;
class HostBackend;
}  // namespace portbench

namespace portbench::kernels {

bench::Catalog builtin_catalog() {
  bench::Catalog catalog = backend_catalog();
  add_families<HostBackend>(catalog);
#ifdef PORTBENCH_BUILTIN_CUDA
  add_families<Cuda>(catalog);
#endif
  catalog.mark_builtin();
  catalog.add_absent_impl(peer_impl,
                          "this build has no Kokkos; configure it with -DKokkos_ROOT=PREFIX");
  return catalog;
}

}  // namespace portbench::kernels
