#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "portbench/portable/error.hpp"

namespace portbench::detail {

/// Throws BackendError unless `status` is success. `doing` completes "CUDA failed while ...".
inline void check_cuda(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw BackendError(std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status));
}

}  // namespace portbench::detail
