#include "portbench/cli/program.hpp"
#include "portbench/kernels/baselines/peer_cases.hpp"
#include "portbench/kernels/catalog.hpp"

int main(int argc, char** argv) {
  using namespace portbench;
  return cli::run_program(argc, argv, [] {
    bench::Catalog catalog = kernels::builtin_catalog();
#ifdef PORTBENCH_WITH_KOKKOS
    kernels::add_peer(catalog, kernels::kokkos_peer());
#endif
    return catalog;
  });
}
