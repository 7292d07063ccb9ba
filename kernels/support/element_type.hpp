#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

namespace portbench::kernels {

enum class ElementType { f32, f64, i32, u8 };

inline ElementType element_type(std::string_view name) {
  if (name == "f32") return ElementType::f32;
  if (name == "i32") return ElementType::i32;
  return name == "u8" ? ElementType::u8 : ElementType::f64;
}

/// Calls `function(T{})` with the C++ type. Without `Integers` it takes only f32 and f64.
template <bool Integers = true, class F>
decltype(auto) with_type(ElementType type, const F& function) {
  if constexpr (Integers) {
    if (type == ElementType::i32) return function(std::int32_t{});
    if (type == ElementType::u8) return function(std::uint8_t{});
  }
  if (type == ElementType::f32) return function(float{});
  return function(double{});
}

inline std::size_t size_of(ElementType type) {
  return with_type(type, [](auto value) { return sizeof(value); });
}

/// The largest relative error of one rounding; 0 for integers.
inline double unit_roundoff(ElementType type) {
  return with_type(type, []<class T>(T) { return std::numeric_limits<T>::epsilon() / 2.0; });
}

}  // namespace portbench::kernels
