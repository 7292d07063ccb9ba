#pragma once

// `detail::native` is what the processor being compiled for does in its own way. Both files define
// the same names.
#ifdef __CUDA_ARCH__
#include "portbench/portable/backend/cuda/intrinsics.hpp"
#else
#include "portbench/portable/backend/host/intrinsics.hpp"
#endif
