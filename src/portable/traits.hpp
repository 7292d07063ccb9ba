#pragma once

#include <type_traits>

#include "portbench/portable/atomic.hpp"
#include "portbench/portable/config.hpp"

namespace portbench {

/// How a view treats its memory. Combine with `|`.
enum class Traits : unsigned {
  none = 0,
  unmanaged = 1,      ///< Copies are not counted, and do not keep the memory alive.
  random_access = 2,  ///< Reads use the read-only cache; nothing writes while a kernel runs.
  atomic = 4,         ///< Each access and compound assignment is atomic.
  restrict = 8,       ///< A promise: a kernel reaches the memory through this view alone.
  aligned = 16,       ///< A promise: the first element is at a multiple of `alignment_bytes`.
};

PORTBENCH_FUNCTION constexpr Traits operator|(Traits a, Traits b) {
  return static_cast<Traits>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

PORTBENCH_FUNCTION constexpr Traits without(Traits set, Traits removed) {
  return static_cast<Traits>(static_cast<unsigned>(set) & ~static_cast<unsigned>(removed));
}

PORTBENCH_FUNCTION constexpr bool has(Traits set, Traits wanted) {
  return without(wanted, set) == Traits::none;
}

/// `random_access` needs const elements and `atomic` mutable numbers, so the two never meet.
template <class T, Traits Set>
concept MeaningfulTraits = (!has(Set, Traits::random_access) || std::is_const_v<T>) &&
                           (!has(Set, Traits::atomic) || AtomicValue<T>);

namespace detail {

template <class T, bool Restrict>
struct Pointer {
  T* address = nullptr;
};

template <class T>
struct Pointer<T, true> {
  T* __restrict__ address = nullptr;
};

/// Turns a pointer and an offset into what a view's `()` returns.
template <Traits Set, class T>
PORTBENCH_FUNCTION decltype(auto) access(T* data, Index offset) {
  if constexpr (has(Set, Traits::aligned)) {
    data = static_cast<T*>(__builtin_assume_aligned(data, alignment_bytes));
  }
  // nvcc ignores `restrict` on members, so the load that the promise allows is spelled out.
  constexpr bool read_only =
      has(Set, Traits::random_access) || (has(Set, Traits::restrict) && std::is_const_v<T>);
  if constexpr (has(Set, Traits::atomic)) {
    return AtomicRef<T>(data + offset);
  } else if constexpr (read_only) {
    return native::load_read_only(data + offset);
  } else {
    return data[offset];
  }
}

}  // namespace detail
}  // namespace portbench
