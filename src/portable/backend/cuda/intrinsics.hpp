#pragma once

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <type_traits>

#include "portbench/portable/config.hpp"
#include "portbench/portable/detail/allocation.hpp"
#include "portbench/portable/error.hpp"

// The device side of backend/host/intrinsics.hpp, which holds the contracts.
namespace portbench::detail::native {

inline constexpr bool shortens_searches = false;

PORTBENCH_FUNCTION void fail(const char* format, Index a = 0, Index b = 0, Index c = 0) {
  if constexpr (checked_build) {
    printf(format, a, b, c);
    printf("\n");
    __trap();
  }
}

template <class Space>
PORTBENCH_FUNCTION constexpr bool can_access() {
  return Space::device_accessible;
}

PORTBENCH_FUNCTION void team_barrier() { __syncthreads(); }

// Copies made inside a kernel are not counted: freeing device memory waits for running kernels.
PORTBENCH_FUNCTION void retain(Allocation* /*allocation*/) {}
PORTBENCH_FUNCTION void release(Allocation* /*allocation*/) {}

PORTBENCH_FUNCTION std::uint32_t multiply_high(std::uint32_t a, std::uint32_t b) {
  return __umulhi(a, b);
}

PORTBENCH_FUNCTION std::uint64_t multiply_high(std::uint64_t a, std::uint64_t b) {
  return __umul64hi(a, b);
}

template <class T>
PORTBENCH_FUNCTION T load_read_only(const T* address) {
  if constexpr (requires { __ldg(address); }) {
    return __ldg(address);
  } else {
    return *address;
  }
}

template <class T>
PORTBENCH_FUNCTION T atomic_load(const T* address) {
  return *static_cast<const volatile T*>(address);
}

template <class T>
PORTBENCH_FUNCTION void atomic_store(T* address, T value) {
  *static_cast<volatile T*>(address) = value;
}

template <class T, class Change>
PORTBENCH_FUNCTION T atomic_update(T* address, Change change) {
  // Types narrower than the narrowest compare-and-swap change their part of the word around them.
  using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  constexpr Word mask = ~Word{0} >> (8 * (sizeof(Word) - sizeof(T)));
  const auto byte = reinterpret_cast<std::uintptr_t>(address) % sizeof(Word);
  const unsigned shift = sizeof(T) < sizeof(Word) ? 8 * byte : 0;
  auto* word = reinterpret_cast<Word*>(reinterpret_cast<char*>(address) - shift / 8);
  Word seen = atomic_load(word);
  while (true) {
    Word bits = seen >> shift;
    T old;
    memcpy(&old, &bits, sizeof(T));
    const T wanted = change(old);
    memcpy(&bits, &wanted, sizeof(T));
    const Word before = atomicCAS(word, seen, (seen & ~(mask << shift)) | ((bits & mask) << shift));
    if (before == seen) return old;
    seen = before;
  }
}

template <class T>
PORTBENCH_FUNCTION T atomic_add(T* address, T amount) {
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    using Word = unsigned long long;
    return static_cast<T>(atomicAdd(reinterpret_cast<Word*>(address), static_cast<Word>(amount)));
  } else if constexpr (sizeof(T) >= 4) {
    return atomicAdd(address, amount);
  } else {
    return atomic_update(address, [amount](T old) { return static_cast<T>(old + amount); });
  }
}

}  // namespace portbench::detail::native
