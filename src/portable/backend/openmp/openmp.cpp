#include "portbench/portable/backend/openmp/openmp.hpp"

#include <omp.h>

#include <algorithm>
#include <exception>

#include "portbench/portable/backend/intrinsics.hpp"

namespace portbench {
namespace {

void launch(int threads, HostBackend::ThreadTask task) {
  std::exception_ptr failure;
  // The runtime may start fewer threads than asked for, inside another region for one.
#pragma omp parallel num_threads(threads)
  for (int thread = omp_get_thread_num(); thread < threads; thread += omp_get_num_threads()) {
    try {
      task(thread);
    } catch (...) {
#pragma omp critical(portbench_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

OpenMP::OpenMP() : OpenMP(std::min(omp_get_max_threads(), omp_get_thread_limit())) {}

OpenMP::OpenMP(int threads) : HostBackend("openmp", threads, launch) {
  if (threads < 1) detail::native::fail("OpenMP needs at least one thread, not %lld", threads);
}

}  // namespace portbench
