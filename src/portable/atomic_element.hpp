#pragma once

#include "portbench/portable/atomic.hpp"

// Atomic operations on an element of a view without the `atomic` trait, as in `atomic_add(view(i),
// 1)`. Each returns the value that the element had before.
namespace portbench {

template <AtomicValue T>
PORTBENCH_FUNCTION T atomic_add(T& element, std::type_identity_t<T> amount) {
  return detail::native::atomic_add(&element, amount);
}

template <AtomicValue T>
PORTBENCH_FUNCTION T atomic_min(T& element, std::type_identity_t<T> value) {
  return detail::native::atomic_update(&element,
                                       [value](T old) { return value < old ? value : old; });
}

template <AtomicValue T>
PORTBENCH_FUNCTION T atomic_max(T& element, std::type_identity_t<T> value) {
  return detail::native::atomic_update(&element,
                                       [value](T old) { return old < value ? value : old; });
}

template <AtomicValue T>
PORTBENCH_FUNCTION T atomic_exchange(T& element, std::type_identity_t<T> value) {
  return detail::native::atomic_update(&element, [value](T /*old*/) { return value; });
}

/// Stores `value` if the element equals `expected`.
template <AtomicValue T>
PORTBENCH_FUNCTION T atomic_compare_exchange(T& element, std::type_identity_t<T> expected,
                                             std::type_identity_t<T> value) {
  return detail::native::atomic_update(&element,
                                       [=](T old) { return old == expected ? value : old; });
}

/// Makes any compound assignment atomic, as in `atomic_ref(view(i)) |= bit`.
template <AtomicValue T>
PORTBENCH_FUNCTION AtomicRef<T> atomic_ref(T& element) {
  return AtomicRef<T>(&element);
}

}  // namespace portbench
