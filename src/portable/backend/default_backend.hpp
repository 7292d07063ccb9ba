#pragma once

#include <type_traits>

#include "portbench/portable/backend/cuda/cuda.hpp"
#include "portbench/portable/backend/openmp/openmp.hpp"

namespace portbench::detail {

/// Where a blocking operation on these memories runs. All earlier work that could touch them is
/// done when this returns.
template <class... Spaces>
auto idle_backend_for() {
  if constexpr ((Spaces::device_accessible || ...)) {
    return Cuda::idle();
  } else {
    return OpenMP();
  }
}

}  // namespace portbench::detail
