#include "portbench/kernels/machine/machine_kernel.hpp"

namespace portbench::kernels {

void add_machine(bench::Catalog& catalog, const std::vector<std::string>& backends,
                 OpenLoops open) {
  for (MachineKernel kernel : {fma_kernel(), gemm_kernel(), latency_kernel(), read_kernel(),
                               numa_kernel(), memtest_kernel()}) {
    kernel.spec.family = "machine";
    const auto make = [open, make_one = kernel.make](
                          bench::Device& device, const bench::Case& wanted, std::uint64_t seed) {
      return make_one({static_cast<Target&>(device), open(device), wanted, seed});
    };
    for (const std::string& backend : backends) catalog.add_kernel(kernel.spec, backend, make);
  }
}

}  // namespace portbench::kernels
