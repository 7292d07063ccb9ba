#pragma once

#include "portbench/portable/backend/cuda/cuda.hpp"
#include "portbench/portable/backend/deferred/deferred.hpp"
#include "portbench/portable/detail/walk.hpp"

// The library compiles these for float and double, so an application's flags cannot change their
// arithmetic. `walk` goes through x and y, and `result` is in the back end's memory.
namespace portbench::detail {

template <class T>
void exact_dot(const HostBackend& exec, const Walk& walk, const T* x, const T* y, double* result);

template <class T>
void exact_dot(const Cuda& exec, const Walk& walk, const T* x, const T* y, double* result);

template <class T>
void exact_dot(const Deferred& exec, const Walk& walk, const T* x, const T* y, double* result) {
  exec.defer([=](const Serial& serial) { exact_dot(serial, walk, x, y, result); });
}

}  // namespace portbench::detail
