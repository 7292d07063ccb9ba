#pragma once

#include <cstdint>
#include <type_traits>

#include "portbench/portable/config.hpp"
#include "portbench/portable/detail/allocation.hpp"
#include "portbench/portable/error.hpp"

namespace portbench::detail::native {

/// Whether a pool spares its takers long searches. The CPU has few shards, each with much to fill.
inline constexpr bool shortens_searches = true;

/// Reports a request with no meaning. On the host it throws. In a device kernel it returns, and the
/// caller gives a null result; a checked build traps there instead.
PORTBENCH_FUNCTION void fail(const char* format, Index a = 0, Index b = 0, Index c = 0) {
  throw_invalid(format, a, b, c);
}

template <class Space>
PORTBENCH_FUNCTION constexpr bool can_access() {
  return Space::host_accessible || requires { Space::is_simulated; };
}

/// A team on the CPU is one thread.
PORTBENCH_FUNCTION void team_barrier() {}

PORTBENCH_FUNCTION void retain(Allocation* allocation) { allocation->retain(); }
PORTBENCH_FUNCTION void release(Allocation* allocation) { allocation->release(); }

PORTBENCH_FUNCTION std::uint32_t multiply_high(std::uint32_t a, std::uint32_t b) {
  return static_cast<std::uint32_t>((std::uint64_t{a} * b) >> 32U);
}

PORTBENCH_FUNCTION std::uint64_t multiply_high(std::uint64_t a, std::uint64_t b) {
  return static_cast<std::uint64_t>((static_cast<__uint128_t>(a) * b) >> 64U);
}

template <class T>
PORTBENCH_FUNCTION T load_read_only(const T* address) {
  return *address;
}

template <class T>
PORTBENCH_FUNCTION T atomic_load(const T* address) {
  T value;
  __atomic_load(address, &value, __ATOMIC_RELAXED);
  return value;
}

template <class T>
PORTBENCH_FUNCTION void atomic_store(T* address, T value) {
  __atomic_store(address, &value, __ATOMIC_RELAXED);
}

/// Replaces the value by `change(value)` in one step, and returns the old one.
template <class T, class Change>
PORTBENCH_FUNCTION T atomic_update(T* address, Change change) {
  T seen = atomic_load(address);
  T wanted = change(seen);
  while (!__atomic_compare_exchange(address, &seen, &wanted, true, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED)) {
    wanted = change(seen);
  }
  return seen;
}

template <class T>
PORTBENCH_FUNCTION T atomic_add(T* address, T amount) {
  if constexpr (std::is_integral_v<T>) {
    return __atomic_fetch_add(address, amount, __ATOMIC_RELAXED);
  } else {
    return atomic_update(address, [amount](T old) { return old + amount; });
  }
}

}  // namespace portbench::detail::native
