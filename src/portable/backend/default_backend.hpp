#pragma once

#include <array>
#include <type_traits>

#include "portbench/portable/backend/cuda/cuda.hpp"
#include "portbench/portable/backend/deferred/deferred.hpp"
#include "portbench/portable/backend/openmp/openmp.hpp"

namespace portbench::detail {

/// Runs `work(exec)` where these views lie, after all earlier work that could touch them, and waits
/// for it. With views on two GPUs it runs on that of the first.
template <class Work, class... Views>
void run_blocking(const Work& work, const Views&... views) {
  const auto run_on = [&](const auto& exec) {
    work(exec);
    exec.fence();
  };
  if constexpr ((Views::memory_space::device_accessible || ...)) {
    const Cuda::Visit visit(std::array<const void*, sizeof...(Views)>{views.data()...});
    run_on(visit.exec());
  } else if constexpr ((std::is_same_v<typename Views::memory_space, DeferredSpace> || ...)) {
    run_on(Deferred());
  } else {
    run_on(OpenMP());
  }
}

}  // namespace portbench::detail
