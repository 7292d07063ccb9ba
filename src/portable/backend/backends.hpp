#pragma once

// Every back end that the current compiler can build loops for.
#include "portbench/portable/backend/backend.hpp"
#include "portbench/portable/backend/deferred/loops.hpp"
#include "portbench/portable/backend/host/bulk.hpp"
#include "portbench/portable/backend/host/loops.hpp"
#include "portbench/portable/backend/openmp/openmp.hpp"
#include "portbench/portable/backend/serial/serial.hpp"

#ifdef __CUDACC__
#include "portbench/portable/backend/cuda/bulk.cuh"
#include "portbench/portable/backend/cuda/loops.cuh"
#endif
