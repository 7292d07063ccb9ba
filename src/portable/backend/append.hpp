#pragma once

// The bulk append of every back end that the current compiler can build it for.
#include "portbench/portable/backend/host/append.hpp"

#ifdef __CUDACC__
#include "portbench/portable/backend/cuda/append.cuh"
#endif
