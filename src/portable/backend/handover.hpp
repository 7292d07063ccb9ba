#pragma once

// Atomics that hand memory from one thread to another, in `detail::native`.
#ifdef __CUDA_ARCH__
#include "portbench/portable/backend/cuda/handover.hpp"
#else
#include "portbench/portable/backend/host/handover.hpp"
#endif
