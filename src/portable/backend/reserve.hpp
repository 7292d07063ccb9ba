#pragma once

// How threads take places from a shared counter, in `detail::native`.
#ifdef __CUDA_ARCH__
#include "portbench/portable/backend/cuda/reserve.hpp"
#else
#include "portbench/portable/backend/host/reserve.hpp"
#endif
