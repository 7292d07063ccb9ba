#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>

namespace portbench::kernels {

/// A case has one of the first four as its type. A kernel's other arrays may have any.
enum class ElementType { f32, f64, i32, u8, u32, i64 };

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

/// The same for the type of any array.
template <class F>
decltype(auto) with_stored_type(ElementType type, const F& function) {
  if (type == ElementType::u32) return function(std::uint32_t{});
  if (type == ElementType::i64) return function(std::int64_t{});
  return with_type(type, function);
}

/// Nothing for a type that no array can have.
template <class T>
constexpr std::optional<ElementType> element_type_of() {
  if (std::is_same_v<T, float>) return ElementType::f32;
  if (std::is_same_v<T, double>) return ElementType::f64;
  if (std::is_same_v<T, std::int32_t>) return ElementType::i32;
  if (std::is_same_v<T, std::uint8_t>) return ElementType::u8;
  if (std::is_same_v<T, std::uint32_t>) return ElementType::u32;
  if (std::is_integral_v<T> && std::is_signed_v<T> && sizeof(T) == 8) return ElementType::i64;
  return std::nullopt;
}

inline std::size_t size_of(ElementType type) {
  return with_stored_type(type, [](auto value) { return sizeof(value); });
}

/// The largest relative error of one rounding; 0 for integers.
inline double unit_roundoff(ElementType type) {
  return with_stored_type(type, []<class T>(T) { return std::numeric_limits<T>::epsilon() / 2.0; });
}

}  // namespace portbench::kernels
