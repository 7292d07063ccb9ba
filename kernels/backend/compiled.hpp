#pragma once

#include <array>

// The back end that this compilation is for, and its baselines.
#ifdef __CUDACC__
#include "portbench/kernels/baselines/raw_cuda.cuh"

namespace portbench::kernels {
using CompiledBackend = Cuda;
inline constexpr std::array cuda_backend_names{"cuda"};
inline const auto& backend_names(const Cuda* /*tag*/) { return cuda_backend_names; }
}  // namespace portbench::kernels
#else
#include "portbench/kernels/baselines/raw_host.hpp"

namespace portbench::kernels {
using CompiledBackend = HostBackend;
inline constexpr std::array host_backend_names{"serial", "openmp"};
inline const auto& backend_names(const HostBackend* /*tag*/) { return host_backend_names; }
}  // namespace portbench::kernels
#endif
