#include "portbench/kernels/backend/backends.hpp"
#include "portbench/kernels/backend/target_on.hpp"
#include "portbench/kernels/catalog.hpp"

namespace portbench::kernels {

template class TargetOn<HostBackend>;

std::unique_ptr<Target> make_host_target(Allocate allocate) {
  class HostSide final : public TargetOn<HostBackend> {
   public:
    explicit HostSide(Allocate how) : TargetOn(OpenMP()), allocate_(how) {}
    Buffer allocate(const std::string& label, std::size_t bytes) override {
      return allocate_(label, bytes);
    }

   private:
    Allocate allocate_;
  };
  return std::make_unique<HostSide>(allocate);
}

bench::Catalog backend_catalog() {
  bench::Catalog catalog;
  add_host_backends(catalog);
  add_cuda_backend(catalog);
  return catalog;
}

void add_host_backends(bench::Catalog& catalog) {
  using HostTarget = TargetOn<HostBackend>;
  catalog.add_backend({.name = "serial", .open = [](const bench::Case&) {
                         return std::make_unique<HostTarget>(Serial());
                       }});
  // The supervisor sets the count in the worker's environment, with the binding that goes with it.
  catalog.add_backend({.name = "openmp", .takes_threads = true, .open = [](const bench::Case&) {
                         return std::make_unique<HostTarget>(OpenMP());
                       }});
}

}  // namespace portbench::kernels
