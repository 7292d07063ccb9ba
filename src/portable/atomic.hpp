#pragma once

#include <concepts>
#include <type_traits>

#include "portbench/portable/backend/intrinsics.hpp"

namespace portbench {

template <class T>
concept AtomicValue =
    std::is_arithmetic_v<T> && !std::is_const_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8;

/// An element of an `atomic` view. Each read, write and compound assignment is one indivisible
/// step, in relaxed order. Assignments return the new value.
template <AtomicValue T>
class AtomicRef {
 public:
  PORTBENCH_FUNCTION explicit AtomicRef(T* address) : address_(address) {}
  AtomicRef(const AtomicRef&) = default;

  PORTBENCH_FUNCTION operator T() const { return detail::native::atomic_load(address_); }

  // Assignment writes through, like that of a plain reference, and yields the value.
  // NOLINTBEGIN(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)
  PORTBENCH_FUNCTION T operator=(T value) const {
    detail::native::atomic_store(address_, value);
    return value;
  }
  PORTBENCH_FUNCTION T operator=(const AtomicRef& other) const { return *this = T{other}; }
  // NOLINTEND(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)

  /// Returns the old value.
  PORTBENCH_FUNCTION T fetch_add(T amount) const {
    return detail::native::atomic_add(address_, amount);
  }

  PORTBENCH_FUNCTION T operator+=(T v) const { return static_cast<T>(fetch_add(v) + v); }
  PORTBENCH_FUNCTION T operator-=(T v) const { return static_cast<T>(fetch_add(negated(v)) - v); }
  PORTBENCH_FUNCTION T operator++() const { return *this += T{1}; }
  PORTBENCH_FUNCTION T operator--() const { return *this -= T{1}; }
  PORTBENCH_FUNCTION T operator++(int) const { return fetch_add(T{1}); }
  PORTBENCH_FUNCTION T operator--(int) const { return fetch_add(negated(T{1})); }

  // clang-format off
  PORTBENCH_FUNCTION T operator*=(T v) const { return update([v](T x) { return x * v; }); }
  PORTBENCH_FUNCTION T operator/=(T v) const { return update([v](T x) { return x / v; }); }
  PORTBENCH_FUNCTION T operator%=(T v) const { return update([v](T x) { return x % v; }); }
  PORTBENCH_FUNCTION T operator&=(T v) const { return update([v](T x) { return x & v; }); }
  PORTBENCH_FUNCTION T operator|=(T v) const { return update([v](T x) { return x | v; }); }
  PORTBENCH_FUNCTION T operator^=(T v) const { return update([v](T x) { return x ^ v; }); }
  PORTBENCH_FUNCTION T operator<<=(int v) const { return update([v](T x) { return x << v; }); }
  PORTBENCH_FUNCTION T operator>>=(int v) const { return update([v](T x) { return x >> v; }); }
  // clang-format on

 private:
  PORTBENCH_FUNCTION static T negated(T value) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(0U - static_cast<std::make_unsigned_t<T>>(value));
    } else {
      return -value;
    }
  }

  template <class Change>
  PORTBENCH_FUNCTION T update(Change change) const {
    const auto narrowed = [change](T old) { return static_cast<T>(change(old)); };
    return narrowed(detail::native::atomic_update(address_, narrowed));
  }

  T* address_;
};

}  // namespace portbench
