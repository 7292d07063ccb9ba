#pragma once

#include "portbench/portable/backend/intrinsics.hpp"

// What the bulk loops of every back end do with one element.
namespace portbench::detail {

template <bool Atomic, class T>
PORTBENCH_FUNCTION T load(const T* address) {
  if constexpr (Atomic) {
    return native::atomic_load(address);
  } else {
    return *address;
  }
}

template <bool Atomic, class T>
PORTBENCH_FUNCTION void store(T* address, T value) {
  if constexpr (Atomic) {
    native::atomic_store(address, value);
  } else {
    *address = value;
  }
}

/// A function may have a `resolved()` that reads its coefficients from memory. Loops call it once a
/// thread, ahead of the elements.
template <class F>
PORTBENCH_FUNCTION auto resolve(const F& function) {
  if constexpr (requires { function.resolved(); }) {
    return function.resolved();
  } else {
    return function;
  }
}

}  // namespace portbench::detail
