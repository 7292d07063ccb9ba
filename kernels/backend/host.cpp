#include "portbench/kernels/families.hpp"
#include "portbench/kernels/support/target.hpp"
#include "portbench/portable/parallel.hpp"

namespace portbench::kernels {

void add_host_backends(bench::Catalog& catalog) {
  using HostTarget = TargetOn<HostBackend>;
  catalog.add_backend({.name = "serial", .open = [](const bench::Case&) {
                         return std::make_unique<HostTarget>(Serial());
                       }});
  // The supervisor sets the count in the worker's environment, with the binding that goes with it.
  catalog.add_backend({.name = "openmp", .takes_threads = true, .open = [](const bench::Case&) {
                         return std::make_unique<HostTarget>(OpenMP());
                       }});
  add_families<HostBackend>(catalog);
}

}  // namespace portbench::kernels
