#pragma once

// The scan of every back end that the current compiler can build it for.
#include "portbench/portable/backend/deferred/deferred.hpp"
#include "portbench/portable/backend/host/scan.hpp"

#ifdef __CUDACC__
#include "portbench/portable/backend/cuda/scan.cuh"
#endif

namespace portbench::detail {

template <class T, class R>
void scan(const Deferred& exec, const ScanJob<T>& job, const R& reducer) {
  exec.defer([=](const Serial& serial) { detail::scan(serial, job, reducer); });
}

}  // namespace portbench::detail
