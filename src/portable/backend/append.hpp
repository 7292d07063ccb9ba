#pragma once

// The bulk append of every back end that the current compiler can build it for.
#include "portbench/portable/backend/deferred/deferred.hpp"
#include "portbench/portable/backend/host/append.hpp"

#ifdef __CUDACC__
#include "portbench/portable/backend/cuda/append.cuh"
#endif

namespace portbench::detail {

template <class T, class... Arguments>
void append_if(const Deferred& exec, const Arguments&... arguments) {
  exec.defer([=](const Serial& serial) { append_if<T>(serial, arguments...); });
}

}  // namespace portbench::detail
