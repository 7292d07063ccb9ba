#pragma once

#include <cstddef>
#include <type_traits>

#include "portbench/bench/workload.hpp"

/// For code that sets a case up. There is one copy for each set of traits, rank and type, and
/// optimising them all for speed would take most of the build's time.
#define PORTBENCH_SET_UP __attribute__((noinline, cold))

namespace portbench::kernels {

/// A run that keeps a copy of the `bytes` at `function`, and gives that copy to `call`.
bench::Run run_of_copy(const void* function, std::size_t bytes, void (*call)(const void*));

/// A run that calls `function`. std::function would compile the copying and destruction of each of
/// hundreds of loop bodies, and most of them are plain bytes.
template <class F>
bench::Run make_run(const F& function) {
  // GCC 12 does not call every such closure trivially copyable.
  if constexpr (std::is_trivially_copy_constructible_v<F> && std::is_trivially_destructible_v<F> &&
                alignof(F) <= alignof(std::max_align_t)) {
    return run_of_copy(&function, sizeof(F),
                       [](const void* copy) { (*static_cast<const F*>(copy))(); });
  } else {
    return function;
  }
}

}  // namespace portbench::kernels
