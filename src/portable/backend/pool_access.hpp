#pragma once

// How a thread gets and returns one block, in `detail::native`: from a pool, or from `malloc`.
#ifdef __CUDACC__
#include "portbench/portable/backend/cuda/default_pool.cuh"
#endif

#ifdef __CUDA_ARCH__
#include "portbench/portable/backend/cuda/pool_access.hpp"
#else
#include "portbench/portable/backend/host/pool_access.hpp"
#endif

// What the host does for each back end's pools.
#include "portbench/portable/backend/cuda/pool_setup.hpp"
#include "portbench/portable/backend/host/pool_setup.hpp"
