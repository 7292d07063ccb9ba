#pragma once

#include "portbench/portable/backend/cuda/sum.cuh"
#include "portbench/portable/backend/cuda/transform.cuh"
