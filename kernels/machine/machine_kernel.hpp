#pragma once

#include "portbench/kernels/backend/target.hpp"
#include "portbench/kernels/machine/family.hpp"
#include "portbench/kernels/machine/loops.hpp"

namespace portbench::kernels {

/// What a workload of the machine family is made from.
struct MachineCase {
  Target& target;
  std::shared_ptr<MachineLoops> loops;
  const bench::Case& wanted;
  std::uint64_t seed;
};

struct MachineKernel {
  bench::KernelSpec spec;
  std::unique_ptr<bench::Workload> (*make)(const MachineCase&);
};

template <class W>
std::unique_ptr<bench::Workload> make_workload(const MachineCase& asked) {
  return std::make_unique<W>(asked);
}

// Each is in the file of its name, and `numa` is with `read`.
MachineKernel fma_kernel();
MachineKernel gemm_kernel();
MachineKernel latency_kernel();
MachineKernel read_kernel();
MachineKernel numa_kernel();
MachineKernel memtest_kernel();

/// The obstacle of a kernel whose size counts bytes, and that needs at least this many.
inline auto needs_bytes(Index least) {
  return [least](const bench::Case& wanted) {
    return wanted.elements() >= least ? std::string()
                                      : wanted.kernel + " counts its size in bytes, and needs " +
                                            std::to_string(least) + " or more";
  };
}

}  // namespace portbench::kernels
