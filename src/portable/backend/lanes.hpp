#pragma once

// How the lanes of a group talk to each other, in `detail::native`.
#ifdef __CUDA_ARCH__
#include "portbench/portable/backend/cuda/lanes.hpp"
#else
#include "portbench/portable/backend/host/lanes.hpp"
#endif
