// The `main` of an executable that portbench_add_benchmark makes.

#include "portbench/cli/program.hpp"
#include "portbench/kernels/catalog.hpp"

namespace portbench {

class HostBackend;
class Cuda;

namespace kernels {
template <class Exec>
void add_own_kernels(bench::Catalog& catalog);
}  // namespace kernels

}  // namespace portbench

int main(int argc, char** argv) {
  using namespace portbench;
  return cli::run_program(argc, argv, [] {
#ifdef PORTBENCH_NO_BUILTIN_KERNELS
    bench::Catalog catalog = kernels::backend_catalog();
#else
    bench::Catalog catalog = kernels::builtin_catalog();
#endif
    kernels::add_own_kernels<HostBackend>(catalog);
#ifdef PORTBENCH_OWN_CUDA
    kernels::add_own_kernels<Cuda>(catalog);
#endif
    return catalog;
  });
}
